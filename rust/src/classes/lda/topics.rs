//! Counts by topic, laid out for vector instructions.

use bytemuck::{Pod, Zeroable};
use pulp::Simd;

pub const LANES: usize = 16;

/// One cache line of values, for consecutive topics.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Line(pub [f32; LANES]);

macro_rules! lanewise {
    ($name:ident, $instruction:ident) => {
        #[inline(always)]
        pub fn $name<S: Simd>(self, simd: S, other: Self) -> Self {
            self.zip::<S>(
                other,
                #[inline(always)]
                |a, b| simd.$instruction(a, b),
            )
        }
    };
}

/// The compiler vectorises the sampler's short loops badly, so these spell the instructions out.
/// Each gives the same result whatever the width of the vectors.
impl Line {
    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    fn zip<S: Simd>(
        mut self,
        other: Self,
        operation: impl Fn(S::f32s, S::f32s) -> S::f32s,
    ) -> Self {
        for (a, &b) in
            S::as_mut_simd_f32s(&mut self.0).0.iter_mut().zip(S::as_simd_f32s(&other.0).0)
        {
            *a = operation(*a, b);
        }
        self
    }

    lanewise!(add, add_f32s);
    lanewise!(mul, mul_f32s);

    /// Adds `amount` in the lanes where `a` is less than `b`.
    #[inline(always)]
    pub fn add_where_below<S: Simd>(self, simd: S, a: Self, b: Self, amount: f32) -> Self {
        let (amount, zero) = (simd.splat_f32s(amount), simd.splat_f32s(0.0));
        let added = a.zip::<S>(
            b,
            #[inline(always)]
            |a, b| simd.select_f32s(simd.less_than_f32s(a, b), amount, zero),
        );
        self.add(simd, added)
    }

    #[inline(always)]
    pub fn min<S: Simd>(self, simd: S) -> f32 {
        let parts = S::as_simd_f32s(&self.0).0;
        let mut least = parts[0];
        for &part in &parts[1..] {
            least = simd.min_f32s(least, part);
        }
        simd.reduce_min_f32s(least)
    }
}

/// How often each topic occurs in each of some documents, or with each of some terms.
pub struct Counts {
    lines: Vec<Line>,
    /// Lines in a row.
    pub width: usize,
}

impl Counts {
    pub fn new(rows: usize, topics: usize) -> Self {
        let width = topics.div_ceil(LANES);
        Self { lines: vec![Line::default(); rows * width], width }
    }

    /// Takes the counts' own width, which the caller may know at compile time.
    #[inline(always)]
    pub fn rows(&mut self, width: usize) -> Rows<'_> {
        Rows { lines: &mut self.lines, width }
    }

    pub fn add(&mut self, row: u32, topic: u32) {
        *self.rows(self.width).at(row, topic) += 1.0;
    }

    pub fn topics(&self, row: u32) -> impl Iterator<Item = f32> {
        self.lines[row as usize * self.width..][..self.width].iter().flat_map(|line| line.0)
    }

    pub fn nonzero(&self) -> impl Iterator<Item = f32> {
        let used =
            self.lines.iter().filter(|line| line.0.iter().fold(0, |any, n| any | n.to_bits()) != 0);
        used.flat_map(|line| line.0).filter(|&count| count > 0.0)
    }
}

pub struct Rows<'a> {
    lines: &'a mut [Line],
    width: usize,
}

impl Rows<'_> {
    #[inline(always)]
    pub fn address(&self, row: u32) -> *const Line {
        self.lines.as_ptr().wrapping_add(row as usize * self.width)
    }

    #[inline(always)]
    pub fn row(&self, row: u32) -> &[Line] {
        &self.lines[row as usize * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn at(&mut self, row: u32, topic: u32) -> &mut f32 {
        let topic = topic as usize;
        &mut self.lines[row as usize * self.width + topic / LANES].0[topic % LANES]
    }
}
