//! One value for each layer of a network, such as its weights or their gradient, found by name.

use std::ops::{Index, IndexMut};

#[derive(Clone)]
pub struct Named<T>(pub Vec<(String, T)>);

impl<T> Named<T> {
    pub fn map<U>(&self, mut change: impl FnMut(&T) -> U) -> Named<U> {
        Named(self.0.iter().map(|(name, value)| (name.clone(), change(value))).collect())
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().map(|entry| &mut entry.1)
    }

    /// Several values at once.
    pub fn many_mut<const N: usize>(&mut self, names: [String; N]) -> [&mut T; N] {
        let places = names.map(|name| self.place(&name));
        self.0.get_disjoint_mut(places).expect("the names differ").map(|entry| &mut entry.1)
    }

    fn place(&self, name: &str) -> usize {
        self.0.iter().position(|entry| entry.0 == name).expect("the network has this layer")
    }
}

impl<T> Index<&str> for Named<T> {
    type Output = T;

    fn index(&self, name: &str) -> &T {
        &self.0[self.place(name)].1
    }
}

impl<T> IndexMut<&str> for Named<T> {
    fn index_mut(&mut self, name: &str) -> &mut T {
        let place = self.place(name);
        &mut self.0[place].1
    }
}
