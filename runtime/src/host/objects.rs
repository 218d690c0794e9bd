//! The calls that find and use smart objects, and those of their processes.

use crowdc_compiler::ir::{Ask, Host, Site, TargetKind};
use glam::DVec3;

use super::{Answer, Given, NOTHING, vec, whole};
use crate::context::Context;
use crate::effects::Effect;
use crate::orders::Wish;
use crate::stage::Destination;

impl Context<'_> {
    pub(super) fn approach(&self, object: u32) -> Destination {
        Destination::Point(self.stage.approach(object, self.standpoint().position, self.radius()))
    }

    pub(super) fn read_objects(&mut self, host: Host, given: Given) -> Answer {
        let stage = self.stage;
        let tagged =
            || given.object(0).map_or(&[][..], |tag| &stage.program.scene.tags[tag as usize].objects);
        let object = || given.object(0).ok_or("the object is `none`");
        match host {
            Host::Objects => self.list(tagged().iter().map(|&object| u64::from(object) + 1)),
            Host::NearestObject => self.nearest_object(tagged()),
            Host::ObjectPosition => vec(stage.object_spot(object()?).truncate()),
            Host::ObjectFloor => whole(stage.floor_number(stage.object_location(object()?).floor)),
            _ => Ok([stage.object(object()?).base.into(), stage.object(object()?).ty.into()]),
        }
    }

    fn nearest_object(&self, objects: &[u32]) -> Answer {
        let (from, radius) = (self.location()?.position, self.radius());
        let objects = objects.iter().map(|&it| (self.stage.least_walk_to(it, from, radius), it));
        self.nearest_on_foot(objects, |object| self.approach(object))
    }

    /// x, y and height. `none` is the object of the process, and a vec has that one's height.
    pub(super) fn whereabouts(&self, given: Given) -> Result<DVec3, String> {
        let stage = self.stage;
        let own = self.object.map_or(DVec3::ZERO, |object| stage.object_spot(object));
        Ok(match given.kind(0) {
            TargetKind::Point => given.point(1)?.extend(own.z),
            TargetKind::Object => given.object(1).map_or(own, |object| stage.object_spot(object)),
            TargetKind::Place => given.place(1).map_or(own, |place| {
                let location = stage.motion.place_location(place);
                location.position.extend(stage.program.scene.floors[location.floor as usize].height)
            }),
            TargetKind::Agent => stage.resident(given.agent(1)).map_or(own, |resident| {
                let body = resident.agent.slot();
                stage.motion.position(body).extend(stage.motion.height(body))
            }),
            TargetKind::Group => own,
        })
    }

    pub(super) fn interact(&mut self, given: Given) -> Answer {
        self.body()?;
        let Some(object) = given.object(0) else {
            return self.order(Wish::Reach(Destination::Nowhere), false);
        };
        let wish = self.mind.wish_to_use(object, given.small(1), &given.0[2..]);
        self.order(wish, false)
    }

    pub(super) fn operate(&mut self, given: Given, site: Site) -> Answer {
        let Some(object) = given.object(0) else { return NOTHING };
        let arguments = self.keep_words(&given.0[2..]);
        self.act(Effect::Operate { object, request: given.small(1), arguments, origin: self.origin(site) })
    }

    pub(super) fn ask(&mut self, given: Given) -> Answer {
        let ask = Ask::from_code(given.word(0));
        if let Ask::GoTo | Ask::MoveTo = ask {
            given.point(1)?;
            given.point(2)?;
        }
        let words = self.keep_words(&given.0[1..]);
        self.act(Effect::Ask(ask, words))
    }

    pub(super) fn variable_failure(&self, given: Given) -> String {
        let object = given.object(0).map_or("none", |object| &self.stage.object(object).name);
        format!("`{object}` has no variable `{}`", self.stage.program.strings[given.word(1) as usize])
    }
}
