//! Finds the objects of a tag in the order of their distance, without looking at the far ones.

use std::sync::OnceLock;

use crowdc_compiler::Program;
use crowdc_motion::{Bounds, BoxTree};
use glam::{DVec2, Vec3Swizzles};

use crate::state::shared::Shared;

/// By tag. Each is built on first use.
#[derive(Default)]
pub struct ObjectIndex(Vec<OnceLock<Tagged>>);

struct Tagged {
    standing: BoxTree,
    /// The objects whose type can move. Every search looks at all of these.
    movable: Vec<u32>,
}

impl ObjectIndex {
    pub fn new(program: &Program) -> ObjectIndex {
        ObjectIndex(program.scene.tags.iter().map(|_| OnceLock::new()).collect())
    }
}

impl Shared {
    /// The objects with a tag, each with its `least_walk_to`, the least first.
    pub fn objects_by_distance(
        &self,
        tag: u32,
        from: DVec2,
        radius: f64,
    ) -> impl Iterator<Item = (f64, u32)> {
        let Tagged { standing, movable } = self.tagged(tag);
        let least_walk = move |object| self.least_walk_to(object, from, radius);
        let mut movable: Vec<_> = movable.iter().map(|&object| (least_walk(object), object)).collect();
        movable.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let mut standing = standing.nearest_first(from, radius, least_walk).peekable();
        std::iter::from_fn(move || {
            standing
                .next_if(|next| movable.last().is_none_or(|other| next.0 <= other.0))
                .or_else(|| movable.pop())
        })
    }

    pub fn count_movable(&self, tag: u32) -> usize {
        self.tagged(tag).movable.len()
    }

    fn tagged(&self, tag: u32) -> &Tagged {
        self.object_index.0[tag as usize].get_or_init(|| self.index_tag(tag))
    }

    fn index_tag(&self, tag: u32) -> Tagged {
        let objects = self.program.scene.tags[tag as usize].objects.iter();
        let (movable, standing): (Vec<u32>, Vec<u32>) =
            objects.partition(|&&it| self.program.objects.type_of(it).moves);
        let boxed = |object| {
            let centre = self.object_spot(object).xy();
            // From the centre, the least walk is negative by as much as the object reaches out.
            (object, Bounds::of(&[centre]).grown(0.01 - self.least_walk_to(object, centre, 0.0)))
        };
        Tagged { standing: BoxTree::new(standing.into_iter().map(boxed)), movable }
    }
}
