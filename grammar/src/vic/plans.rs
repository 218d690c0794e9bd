//! Puts a plan's `FILE`, and `PLACES`, together from their clauses.

use super::builder::{ModuleBuilder, PlaceClause};
use super::tree::*;
use crate::expression::ExprId;
use crate::parsing::builder::Once;
use crate::source::normalised;
use crate::token::Kind;
use crate::{Diagnostic, Name};

pub enum PlanClause {
    Filters(Vec<Filter>),
    Thickness(ExprId),
    Rotation(ExprId),
    Offset(ExprId),
}

pub enum MeshClause {
    Slope,
    Climb,
    Headroom,
    Rotation,
    Offset,
}

pub enum ObstacleClause {
    Plan(PlanClause),
    Tall(ExprId),
}

pub enum PlacesClause {
    Plan(PlanClause),
    Place(PlaceClause),
}

impl ModuleBuilder<'_> {
    /// The property that the `LAYER` at `at` tests.
    pub fn layer(&self, at: usize) -> Name {
        Name { text: "layer".into(), span: self.base.input.span(at) }
    }

    /// A string, a word or a number, as text.
    pub fn term(&self, at: usize) -> Name {
        if self.base.input.kind(at) != Some(Kind::String) {
            return self.base.name(at);
        }
        let string = self.base.path(at);
        Name { text: normalised(&string.path).into(), span: string.span }
    }

    pub fn plan_file(&mut self, path: usize, clauses: Vec<(usize, PlanClause)>) -> PlanFile {
        let mut filters = Vec::new();
        let [mut thickness, mut rotation, mut offset] = [(); 3].map(|()| Once::default());
        for (at, clause) in clauses {
            match clause {
                PlanClause::Filters(more) => filters.extend(more),
                PlanClause::Thickness(value) => self.base.set(&mut thickness, value, at),
                PlanClause::Rotation(value) => self.base.set(&mut rotation, value, at),
                PlanClause::Offset(point) => self.base.set(&mut offset, point, at),
            }
        }
        let placement = Placement { rotation: rotation.take(), offset: offset.take() };
        PlanFile { path: self.base.path(path), filters, thickness: thickness.take(), placement }
    }

    pub fn mesh(&mut self, is_baked: bool, path: usize, clauses: Vec<(usize, (MeshClause, ExprId))>) -> Item {
        let mut values = [(); 5].map(|()| Once::default());
        for (at, (clause, value)) in clauses {
            if is_baked && matches!(clause, MeshClause::Slope | MeshClause::Climb | MeshClause::Headroom) {
                let error =
                    Diagnostic::error("misplaced", self.base.input.span(at), "a navmesh is taken as it is");
                self.base
                    .report
                    .add(error.help("take the clause out, or write `MESH` to search the file for ground"));
            }
            self.base.set(&mut values[clause as usize], value, at);
        }
        let [slope, climb, headroom, rotation, offset] = values.map(Once::take);
        let placement = Placement { rotation, offset };
        Item::Mesh(Mesh { path: self.base.path(path), is_baked, slope, climb, headroom, placement })
    }

    pub fn drawn_obstacle(
        &mut self,
        height: Option<ExprId>,
        path: usize,
        clauses: Vec<(usize, ObstacleClause)>,
    ) -> Item {
        let mut of_plan = Vec::new();
        let mut tall = Once::default();
        for (at, clause) in clauses {
            match clause {
                ObstacleClause::Plan(clause) => of_plan.push((at, clause)),
                ObstacleClause::Tall(value) => self.base.set(&mut tall, value, at),
            }
        }
        Item::Obstacle { shape: Shape::File(self.plan_file(path, of_plan)), height, tall: tall.take() }
    }

    /// With a `name`, it is one place with a `REGION FILE`.
    pub fn places(
        &mut self,
        name: Option<usize>,
        height: Option<ExprId>,
        path: usize,
        clauses: Vec<(usize, PlacesClause)>,
    ) {
        let mut of_plan = Vec::new();
        let mut of_place = Vec::new();
        for (at, clause) in clauses {
            match clause {
                PlacesClause::Plan(clause) => of_plan.push((at, clause)),
                PlacesClause::Place(PlaceClause::Position(_) | PlaceClause::Region(_)) => {
                    let message = "the plan says where its places lie";
                    let error = Diagnostic::error("misplaced", self.base.input.span(at), message);
                    self.base
                        .report
                        .add(error.help("take the clause out, or begin a new place with its name"));
                }
                PlacesClause::Place(clause) => of_place.push((at, clause)),
            }
        }
        let file = self.plan_file(path, of_plan);
        let name = name.map_or(Name { text: String::new(), span: file.path.span }, |at| self.base.name(at));
        let each = self.place_named(name, of_place);
        self.add(Some(Item::Places(Places { file, height, each })));
    }
}
