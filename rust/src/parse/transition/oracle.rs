//! The dynamic oracle of Goldberg and Nivre, for whole and partial trees.

use super::state::{NONE, State};

/// The legal moves that put the fewest known arcs out of reach. `heads` is indexed and numbered
/// as the state's words are, with [`NONE`] for an unknown head.
#[inline(always)]
pub fn best_moves(state: &State, heads: &[u32]) -> [bool; 3] {
    let ([top, beneath, _], next) = (state.top(), state.next);
    let (head, next_head) = (heads[top] as usize, heads[next] as usize);

    // A pushed word can only get the word beneath it or a later one as its head, and no
    // dependent from the stack. A sole root must lie at the very bottom.
    let orphans = state.stack().iter().filter(|&&word| heads[word as usize] as usize == next);
    let buried = next_head != top && state.stack().contains(&(next_head as u32));
    let uprooted = next_head == state.root && state.single_root && top != NONE;
    let shift = orphans.count() + usize::from(buried || uprooted);

    // A popped word loses its dependents to come, and any other head that it could still get.
    let lost = heads[next..].iter().filter(|&&head| head as usize == top).count();
    let ahead = head >= next && !(head == state.root && state.single_root && beneath != NONE);
    let left = lost + usize::from(ahead && head != next || head == beneath && head != NONE);
    let right = lost + usize::from(ahead);

    let legal = state.legal();
    let costs = [shift, left, right];
    let least = (0..3).filter(|&step| legal[step]).map(|step| costs[step]).min();
    [0, 1, 2].map(|step| legal[step] && Some(costs[step]) == least)
}
