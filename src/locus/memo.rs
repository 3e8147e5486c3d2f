//! The latest answers of a costly function.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use crate::Result;

pub struct Memo<K, V> {
    capacity: usize,
    known: Mutex<VecDeque<(K, V)>>,
}

impl<K: Clone + PartialEq, V: Clone> Memo<K, V> {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, known: Mutex::default() }
    }

    /// Racing threads compute equal values.
    pub fn get(&self, key: &K, compute: impl FnOnce() -> Result<V>) -> Result<V> {
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, value)) = known().iter().find(|known| known.0 == *key) {
            return Ok(value.clone());
        }
        let (value, mut known) = (compute()?, known());
        known.push_front((key.clone(), value.clone()));
        known.truncate(self.capacity);
        Ok(value)
    }
}
