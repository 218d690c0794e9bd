//! Remembers costly results for as long as anybody else holds them.

use std::sync::{Arc, Mutex, PoisonError, Weak};

pub struct Recent<T>(Mutex<Vec<(u128, Weak<T>)>>);

impl<T> Recent<T> {
    #[expect(clippy::new_without_default, reason = "only statics have one")]
    pub const fn new() -> Recent<T> {
        Recent(Mutex::new(Vec::new()))
    }

    /// The key must cover all that the result depends on.
    pub fn get_or_make<E>(&self, key: u128, make: impl FnOnce() -> Result<T, E>) -> Result<Arc<T>, E> {
        let all = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = all().iter().filter(|it| it.0 == key).find_map(|it| it.1.upgrade());
        if let Some(known) = known {
            return Ok(known);
        }
        let made = Arc::new(make()?);
        let mut all = all();
        all.retain(|it| it.1.strong_count() > 0);
        all.push((key, Arc::downgrade(&made)));
        Ok(made)
    }
}
