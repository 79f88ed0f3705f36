//! Vectors as wide as the hidden layer: floats while it learns, integers once it is frozen.

use bytemuck::{Pod, Zeroable};

use crate::math;

/// Twice as many units score about 0.6 LAS more, and parse at two thirds of the speed.
pub const HIDDEN: usize = 64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Floats(pub [f32; HIDDEN]);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Shorts(pub [i16; HIDDEN]);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Bytes(pub [i8; HIDDEN]);

pub trait Vector: Pod {
    /// How the many input weights are kept.
    type Input: Pod;

    fn add(&mut self, other: &Self);
    fn add_input(&mut self, input: &Self::Input);
    fn rectify(&mut self);
    fn dot(&self, other: &Self) -> f32;
}

impl Vector for Floats {
    type Input = Floats;

    #[inline(always)]
    fn add(&mut self, other: &Self) {
        math::add(&mut self.0, &other.0);
    }

    #[inline(always)]
    fn add_input(&mut self, input: &Floats) {
        self.add(input);
    }

    #[inline(always)]
    fn rectify(&mut self) {
        for value in &mut self.0 {
            *value = if *value > 0.0 { *value } else { 0.0 };
        }
    }

    #[inline(always)]
    fn dot(&self, other: &Self) -> f32 {
        math::dot(&self.0, &other.0)
    }
}

impl Vector for Shorts {
    type Input = Bytes;

    #[inline(always)]
    fn add(&mut self, other: &Self) {
        for at in 0..HIDDEN {
            self.0[at] = self.0[at].wrapping_add(other.0[at]);
        }
    }

    #[inline(always)]
    fn add_input(&mut self, input: &Bytes) {
        for at in 0..HIDDEN {
            self.0[at] = self.0[at].wrapping_add(input.0[at].into());
        }
    }

    #[inline(always)]
    fn rectify(&mut self) {
        for value in &mut self.0 {
            *value = (*value).max(0);
        }
    }

    #[inline(always)]
    fn dot(&self, other: &Self) -> f32 {
        let mut sum = 0i32;
        for at in 0..HIDDEN {
            sum = sum.wrapping_add(i32::from(self.0[at]) * i32::from(other.0[at]));
        }
        sum as f32
    }
}
