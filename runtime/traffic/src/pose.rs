//! Where a vehicle's body is. The middles of the front and the rear of each rigid section lie on its path.

use crowdc_streets::{Measures, Network};
use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::vehicle::Vehicle;

#[derive(Copy, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    pub centre: DVec2,
    /// Of unit length.
    pub heading: DVec2,
    /// That of the road under its centre, and how much the road rises for each metre ahead.
    pub height: f32,
    pub slope: f32,
}

impl Vehicle {
    #[inline]
    fn point_at(&self, network: &Network, odometer: f64) -> DVec2 {
        let leg = self.leg_at(odometer);
        let point = network.track(leg.track).line.at(odometer - leg.start);
        let Some(change) = self.change.as_deref().filter(|change| odometer < change.to) else { return point };
        let share = ((odometer - change.from) / (change.to - change.from)).max(0.0);
        let [old, new] = [
            &change.old,
            self.legs.iter().find(|it| network.are_side_by_side(it.track, change.old.track)).unwrap_or(leg),
        ];
        let [from, to] = [old, new].map(|leg| network.track(leg.track).line.at(odometer - leg.start));
        from.lerp(to, share * share * (3.0 - 2.0 * share))
    }

    /// That of a rigid body whose front is so many metres behind the vehicle's.
    #[inline]
    fn pose_of(&self, network: &Network, behind: f64, length: f64) -> Pose {
        let ends = [self.odometer - behind, self.odometer - behind - length];
        let [front, rear] = [self.point_at(network, ends[0]), self.point_at(network, ends[1])];
        let mut pose = Pose {
            centre: front.midpoint(rear),
            heading: (front - rear).normalize_or(DVec2::X),
            ..Pose::default()
        };
        if network.has_heights {
            let [front, rear] =
                ends.map(|end| network.track(self.leg_at(end).track).height(end - self.leg_at(end).start));
            (pose.height, pose.slope) = (front.midpoint(rear) as f32, ((front - rear) / length) as f32);
        }
        pose
    }

    /// A vehicle that bends has the pose of its middle.
    #[inline]
    pub(crate) fn renew_pose(&mut self, network: &Network) {
        let rigid = self.measures.length.min(crowdc_streets::Size::Large.length());
        self.pose = self.pose_of(network, (self.measures.length - rigid) / 2.0, rigid);
    }

    /// The length of each of its rigid sections.
    pub fn section_length(&self) -> f64 {
        let count = f64::from(self.measures.sections());
        (self.measures.length - (count - 1.0) * Measures::JOINT) / count
    }

    /// From the front.
    pub fn sections<'a>(&'a self, network: &'a Network) -> impl Iterator<Item = Pose> + 'a {
        let (count, length) = (self.measures.sections(), self.section_length());
        (0..count).map(move |index| match count == 1 || self.legs.is_empty() {
            true => self.pose,
            false => self.pose_of(network, f64::from(index) * (length + Measures::JOINT), length),
        })
    }
}
