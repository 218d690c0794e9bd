//! A set of a navmesh's triangles, as one bit for each.

#[derive(Clone, Default)]
pub struct TriangleSet(Vec<u64>);

impl TriangleSet {
    pub fn new(triangles: usize) -> TriangleSet {
        TriangleSet(vec![0; triangles.div_ceil(64)])
    }

    #[inline]
    pub fn contains(&self, triangle: u32) -> bool {
        self.0[triangle as usize / 64] >> (triangle % 64) & 1 != 0
    }

    /// Returns whether the triangle is new to the set.
    pub fn insert(&mut self, triangle: u32) -> bool {
        let is_new = !self.contains(triangle);
        self.0[triangle as usize / 64] |= 1 << (triangle % 64);
        is_new
    }
}
