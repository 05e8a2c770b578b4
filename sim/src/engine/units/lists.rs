/// Many short stacks in one pool, whose nodes are reused so that a steady state allocates nothing.
pub(super) struct Lists<T> {
    nodes: Vec<(T, List)>,
    free: List,
}

/// The handle of one stack.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct List(u32);

impl List {
    pub const EMPTY: Self = Self(u32::MAX);
}

impl<T: Copy> Lists<T> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { nodes: Vec::with_capacity(capacity), free: List::EMPTY }
    }

    #[inline(always)]
    pub fn push(&mut self, list: &mut List, item: T) {
        let node = (item, *list);
        match self.nodes.get_mut(self.free.0 as usize) {
            Some(unused) => {
                *list = self.free;
                self.free = std::mem::replace(unused, node).1;
            }
            None => {
                std::hint::cold_path();
                *list = List(self.nodes.len() as u32);
                self.nodes.push(node);
            }
        }
    }

    #[inline(always)]
    pub fn pop(&mut self, list: &mut List) -> Option<T> {
        let (item, next) = self.nodes.get_mut(list.0 as usize)?;
        let rest = std::mem::replace(next, self.free);
        self.free = std::mem::replace(list, rest);
        Some(*item)
    }

    pub fn iter(&self, mut list: List) -> impl Iterator<Item = T> {
        std::iter::from_fn(move || {
            let (item, next) = *self.nodes.get(list.0 as usize)?;
            list = next;
            Some(item)
        })
    }
}
