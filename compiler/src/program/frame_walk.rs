//! Walks the fields of a frame that mean something at present.

use super::frame::{Content, LayoutId, Visitor};
use super::{Machine, Program};

impl Program {
    /// Visits each live field of a frame, and of the frames within it.
    pub fn walk_frame(&self, layout: LayoutId, frame: &[u64], visit: &mut Visitor) {
        self.walk_fields(layout, frame, &mut Vec::new(), visit);
    }

    /// Whether an event is pending for the machine that has that frame.
    pub fn is_pending(&self, machine: &Machine, frame: &[u64], event: u32) -> bool {
        let mut fields = self.layouts[machine.layout.0 as usize].fields.iter();
        let set = fields.find(|field| matches!(field.content, Content::Events { .. }));
        set.is_some_and(|set| frame[(set.offset + event / 64) as usize] >> (event % 64) & 1 == 1)
    }

    fn walk_fields<'a>(
        &'a self,
        layout: LayoutId,
        frame: &[u64],
        key: &mut Vec<&'a str>,
        visit: &mut Visitor,
    ) {
        for field in &self.layouts[layout.0 as usize].fields {
            if field
                .live_while
                .as_ref()
                .is_some_and(|(at, range)| !range.contains(&(frame[*at as usize] as i64)))
            {
                continue;
            }
            key.push(&field.key);
            let words = &frame[field.offset as usize..];
            match field.content {
                Content::Frame(inner) => self.walk_fields(inner, words, key, visit),
                Content::Values { ty, count } => {
                    visit(key, field.content, &words[..(ty.words() * count) as usize])
                }
                Content::Events { words: count } => visit(key, field.content, &words[..count as usize]),
                Content::State(_) | Content::Transition(_) => visit(key, field.content, &words[..1]),
            }
            key.pop();
        }
    }
}
