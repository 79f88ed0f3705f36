//! The arc-hybrid transition system.
//!
//! Words are numbered from 1 in reading order. 0 stands for no word, and the root follows the last.

pub const NONE: usize = 0;
/// How many words of the stack a parser may look at.
const DEPTH: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    /// Pushes the next word onto the stack.
    Shift,
    /// Pops a word and makes it a dependent of the next word.
    Left,
    /// Pops a word and makes it a dependent of the one beneath it.
    Right,
}

pub const MOVES: [Move; 3] = [Move::Shift, Move::Left, Move::Right];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub head: usize,
    pub dependent: usize,
}

/// A word's dependents on one side.
#[derive(Clone, Copy, Default)]
pub struct Side {
    pub outermost: u32,
    pub second: u32,
    pub count: u32,
    /// A bit for each of their labels, modulo 32.
    pub labels: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Node {
    pub head: u32,
    /// The label's number plus one, or 0 while there is none.
    pub label: u32,
    pub left: Side,
    pub right: Side,
}

#[derive(Clone, Default)]
pub struct State {
    stack: Vec<u32>,
    pub next: usize,
    pub root: usize,
    pub single_root: bool,
    pub nodes: Vec<Node>,
}

impl State {
    #[inline(always)]
    pub fn start(&mut self, words: usize, single_root: bool) {
        (self.next, self.root, self.single_root) = (1, words + 1, single_root);
        self.stack.clear();
        self.stack.extend([NONE as u32; DEPTH]);
        self.nodes.clear();
        self.nodes.resize(words + 2, Node::default());
    }

    /// The words on the stack, bottom first.
    #[inline(always)]
    pub fn stack(&self) -> &[u32] {
        &self.stack[DEPTH..]
    }

    /// The top of the stack and the two words beneath it.
    #[inline(always)]
    pub fn top(&self) -> [usize; DEPTH] {
        let top = &self.stack[self.stack.len() - DEPTH..];
        [top[2] as usize, top[1] as usize, top[0] as usize]
    }

    #[inline(always)]
    pub fn is_final(&self) -> bool {
        self.next == self.root && self.stack().is_empty()
    }

    /// Which of [`MOVES`] can be made.
    #[inline(always)]
    pub fn legal(&self) -> [bool; 3] {
        let (height, more) = (self.stack().len(), self.next < self.root);
        [more, (height > 0) & (more | (height == 1) | !self.single_root), height > 1]
    }

    /// The arc that a move would make.
    #[inline(always)]
    pub fn link(&self, step: Move) -> Option<Link> {
        let [dependent, beneath, _] = self.top();
        let head = if step == Move::Left { self.next } else { beneath };
        (step != Move::Shift).then_some(Link { head, dependent })
    }

    #[inline(always)]
    pub fn shift(&mut self) {
        self.stack.push(self.next as u32);
        self.next += 1;
    }

    #[inline(always)]
    pub fn attach(&mut self, Link { head, dependent }: Link, label: usize) {
        self.stack.pop();
        let node = &mut self.nodes[dependent];
        (node.head, node.label) = (head as u32, label as u32 + 1);
        let node = &mut self.nodes[head];
        let side = if dependent < head { &mut node.left } else { &mut node.right };
        *side = Side {
            outermost: dependent as u32,
            second: side.outermost,
            count: side.count + 1,
            labels: side.labels | 1 << (label % 32),
        };
    }
}
