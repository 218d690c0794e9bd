//! One step of motion: the passes of each substep, in order.

use crowdc_locomotion::{Chunks, Crowd, Ground, Slot, Stepper, Substep, Walking};
use crowdc_navigation::Navigation;

use crate::ground::PlanGround;
use crate::order::Outcome;
use crate::routing::choice::Choosers;
use crate::routing::navigator::Navigator;
use crate::routing::new_walls;
use crate::routing::orders;
use crate::routing::router::Router;
use crate::routing::state::Routes;
use crate::{seams, stairs};

/// The working memory of a step. It holds no state.
pub struct Passes {
    choosers: Choosers,
    router: Router,
    pub stepper: Stepper<Walking>,
    /// The pairs of bodies that face each other across the mouth of stairs, or a seam.
    across: Vec<[usize; 2]>,
    /// The walks that the last step ended.
    pub ended: Vec<(Slot, Outcome)>,
}

impl Passes {
    pub fn new() -> Passes {
        Passes {
            choosers: Choosers::default(),
            router: Router::default(),
            stepper: Stepper::new(Walking),
            across: Vec::new(),
            ended: Vec::new(),
        }
    }

    pub fn step(&mut self, navigation: &Navigation, crowd: &mut Crowd, routes: &mut Routes, dt: f64) {
        self.ended.clear();
        crowd.settle();
        new_walls::apply_new_walls(navigation, crowd, routes);
        if crowd.settled_count() == 0 {
            return;
        }
        let plan = &navigation.plan;
        let chunks = Chunks::new(crowd.settled_count());
        // The number of substeps depends on the speeds, which are known only after the first wishes.
        let mut substep = Substep { dt, count: self.stepper.substeps(dt, 0.0), number: 0 };
        while substep.number < substep.count {
            crowd.begin_substep();

            // Routing gives wishes.
            let has_walls = PlanGround(Navigator { navigation, routes }).has_walls();
            routes.hindrances.survey(plan, crowd, has_walls);
            if has_walls || routes.trips.is_in_use || routes.may_be_hindered() {
                self.choosers.choose(navigation, crowd, routes, &mut self.ended);
            }
            let navigator = Navigator { navigation, routes };
            let top_speed =
                self.router.aim_and_show(navigator, crowd, &mut self.stepper, chunks, substep.seconds());

            // Locomotion moves the bodies.
            let ground = PlanGround(navigator);
            if substep.number == 0 {
                substep.count = self.stepper.substeps(dt, top_speed);
            }
            stairs::list_pairs_at_mouths(plan, crowd, self.stepper.reach(), &mut self.across);
            seams::add_pairs_at_seams(plan, crowd, self.stepper.reach(), &mut self.across);
            self.stepper.advance(crowd, chunks, &ground, &self.across, substep);

            // Routing ends the walks that are over.
            self.router.check_arrivals(navigator, crowd, &self.stepper, dt);
            for (slot, outcome) in self.router.drain_ended() {
                orders::end_walk(plan, crowd, routes, slot, outcome);
                self.ended.push((slot, outcome));
            }

            routes.hindrances.pass_time(dt / f64::from(substep.count));
            substep.number += 1;
            if !plan.flights.is_empty() {
                stairs::change_floors(plan, crowd, routes);
            }
            if !plan.borders.is_empty() {
                seams::cross_seams(plan, crowd, routes);
            }
        }
    }
}
