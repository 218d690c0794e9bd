//! Obstacles, and how tall they are.

use crowdc_grammar::expression::ExprId;
use crowdc_grammar::vic::tree::Shape;

use super::floor_plan::FloorPlan;
use crate::limits;
use crate::lower::code::Code;

impl FloorPlan {
    pub fn add_obstacle(
        &mut self,
        code: &mut Code,
        shape: &Shape,
        height: Option<ExprId>,
        tall: Option<ExprId>,
    ) {
        let Some(tall) = tall.and_then(|id| code.number_in(id, "TALL", limits::TALL)) else {
            return self.add_shape(code, shape, height, false);
        };
        let counts: Vec<_> = self.floors.iter().map(|floor| floor.obstacles.len()).collect();
        self.add_shape(code, shape, height, false);
        for (floor, first) in self.floors.iter_mut().zip(counts) {
            floor.low_obstacles.extend((first..floor.obstacles.len()).map(|index| (index, tall)));
        }
    }
}
