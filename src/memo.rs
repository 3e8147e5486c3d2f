//! The latest answers of a costly function.

use std::collections::VecDeque;
use std::sync::{Mutex, OnceLock, PoisonError};

pub struct Memo<K, V> {
    /// The most that the answers may weigh together.
    capacity: usize,
    weight: fn(&V) -> usize,
    /// The latest used come first.
    known: Mutex<VecDeque<(K, V)>>,
}

impl<K: Clone + PartialEq, V: Clone> Memo<K, V> {
    pub fn new(capacity: usize, weight: fn(&V) -> usize) -> Self {
        Self { capacity, weight, known: Mutex::default() }
    }

    pub fn get(&self, key: &K, compute: impl FnOnce() -> V) -> V {
        let Ok(value) = self.try_get(key, || Ok::<_, std::convert::Infallible>(compute()));
        value
    }

    /// Racing threads compute equal values.
    pub fn try_get<E>(&self, key: &K, compute: impl FnOnce() -> Result<V, E>) -> Result<V, E> {
        let lock = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let mut known = lock();
        if let Some(entry) =
            known.iter().position(|entry| entry.0 == *key).and_then(|i| known.remove(i))
        {
            known.push_front(entry);
            return Ok(known[0].1.clone());
        }
        drop(known);
        let (value, mut known, mut weight) = (compute()?, lock(), 0);
        known.push_front((key.clone(), value.clone()));
        known.retain(|entry| {
            weight += (self.weight)(&entry.1);
            weight <= self.capacity
        });
        Ok(value)
    }
}

/// `OnceLock::get_or_init` for work that can fail or be cancelled. Racing threads compute equal values.
pub fn get_or_try_init<T, E>(
    cell: &OnceLock<T>,
    compute: impl FnOnce() -> Result<T, E>,
) -> Result<&T, E> {
    match cell.get() {
        Some(value) => Ok(value),
        None => compute().map(|value| cell.get_or_init(|| value)),
    }
}
