//! Sparse matrices, stored row by row.

pub struct Sparse<T> {
    starts: Vec<usize>,
    entries: Vec<(u32, T)>,
}

impl<T> Default for Sparse<T> {
    fn default() -> Self {
        Self { starts: vec![0], entries: Vec::new() }
    }
}

impl<T: Copy + Default> Sparse<T> {
    /// From row, column and value. Within a row, the entries keep their order.
    pub fn new(rows: usize, entries: impl Iterator<Item = (u32, u32, T)> + Clone) -> Self {
        let mut starts = vec![0; rows + 2];
        entries.clone().for_each(|(row, ..)| starts[row as usize + 2] += 1);
        for row in 2..starts.len() {
            starts[row] += starts[row - 1];
        }
        let mut placed = vec![(0, T::default()); starts[rows + 1]];
        entries.for_each(|(row, column, value)| {
            let next = &mut starts[row as usize + 1];
            placed[*next] = (column, value);
            *next += 1;
        });
        starts.pop();
        Self { starts, entries: placed }
    }

    pub fn push_row(&mut self, row: impl IntoIterator<Item = (u32, T)>) {
        self.entries.extend(row);
        self.starts.push(self.entries.len());
    }

    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[(u32, T)] {
        &self.entries[self.starts[row]..self.starts[row + 1]]
    }

    pub fn entries(&self) -> impl Iterator<Item = (u32, u32, T)> + Clone + '_ {
        (0..self.rows()).flat_map(|row| {
            self.row(row).iter().map(move |&(column, value)| (row as u32, column, value))
        })
    }

    /// The rows of the result are sorted by column.
    pub fn transposed(&self, columns: usize) -> Self {
        Self::new(columns, self.entries().map(|(row, column, value)| (column, row, value)))
    }
}

/// Sums counts by index, and is cleared in time proportional to what was added.
pub struct Tally {
    counts: Vec<u32>,
    used: Vec<u32>,
}

impl Tally {
    pub fn new(size: usize) -> Self {
        Self { counts: vec![0; size], used: Vec::new() }
    }

    #[inline(always)]
    pub fn add(&mut self, index: u32, count: u32) {
        let sum = &mut self.counts[index as usize];
        if *sum == 0 {
            self.used.push(index);
        }
        *sum += count;
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> u32 {
        self.counts[index]
    }

    /// Indices and their sums, in the order in which they first came.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (usize, u32)> + '_ {
        self.used.iter().map(|&index| (index as usize, self.counts[index as usize]))
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.used.drain(..).for_each(|index| self.counts[index as usize] = 0);
    }
}
