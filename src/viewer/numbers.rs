//! Rows of LEB128 numbers.

#[derive(Default)]
pub struct Numbers(pub Vec<u8>);

impl Numbers {
    #[inline]
    pub fn push(&mut self, number: impl Into<u64>) {
        let mut number = number.into();
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    #[inline]
    pub fn push_signed(&mut self, number: i64) {
        self.push(((number << 1) ^ (number >> 63)) as u64);
    }

    pub fn push_list(&mut self, length: usize, items: &Numbers) {
        self.push(length as u64);
        self.0.extend(&items.0);
    }
}

/// The result is clamped to what a JavaScript number holds exactly.
#[inline]
pub fn rounded(value: f64) -> i64 {
    (value + 0.5_f64.copysign(value)).clamp(-1e15, 1e15) as i64
}

#[inline]
pub fn hundredths(value: f64) -> i64 {
    rounded(value * 100.0)
}

pub fn thousandths(value: f64) -> i64 {
    rounded(value * 1000.0)
}
