//! Shape files: a recorded deformation, as `{"frames": [[[x, y, z], …], …]}`.

/// At least one frame, and as many vertices in each: one or more, all finite.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    pub frames: Vec<Vec<[f64; 3]>>,
}
