//! Decides when each foot lifts and where it lands. A foot that has landed does not move until it lifts again.

use crowdc_models::Side;
use glam::{Quat, Vec3};

use crate::animator::Drive;
use crate::input::{Ground, Input};
use crate::maths::{bump, fraction, mix, smoothstep, wrapped, yawed};

/// A cycle of two steps covers this many metres at 1 m/s, and grows with the root of the speed.
const STRIDE: f32 = 1.22;
/// In cycles a second. People on stairs take one tread at a time up to `STAIR_CADENCE`.
const LEAST_CADENCE: f32 = 0.8;
const STAIR_CADENCE: f32 = 1.5;
const HURRIED_CADENCE: f32 = 1.45;
const MOST_CADENCE: f32 = 2.8;
/// A walk turns into a run between these speeds.
const RUNNING: [f32; 2] = [2.0, 2.5];
/// The feet stop stepping under the first speed, and start over the second.
const STILL: f32 = 0.06;
const MOVING: f32 = 0.1;
/// One who stands moves a foot that is this many metres or radians out of place.
const MISPLACED: f32 = 0.085;
const MISTURNED: f32 = 0.4;
/// The steps quicken when a planted foot is further from its place than this, at rest and in a walk, or further turned.
const STRAINED: [f32; 2] = [0.28, 0.52];
const TWISTED: f32 = 0.6;
/// Between these distances behind the body, a heel rises to this pitch.
const TRAILING: [f32; 2] = [0.1, 0.6];
const HIGHEST_HEEL: f32 = 0.95;
/// How far each foot is from the middle, standing and walking, and how far it is turned out.
const STANDING_WIDTH: f32 = 0.105;
const WALKING_WIDTH: f32 = 0.068;
const TOE_OUT: f32 = 0.11;
/// A foot lands at least this far to its own side of the other.
const CLEARANCE: f32 = 0.115;
/// Over a whole swing, the spot that a foot makes for shifts by no more than this.
const WAVERING: f32 = 1.0;
/// The middle of the sole is this far ahead of the ankle.
const SOLE: f32 = 0.06;
/// A longer frame is taken in several parts.
const LONGEST_PART: f32 = 0.05;

/// Where a foot lies flat: the ground under its ankle.
#[derive(Copy, Clone, Default)]
pub struct Print {
    pub point: Vec3,
    pub yaw: f32,
    /// The pitch of the ground along it.
    pub tilt: f32,
}

impl Print {
    fn mixed(self, other: Print, share: f32) -> Print {
        Print {
            point: self.point.lerp(other.point, share),
            yaw: self.yaw + wrapped(other.yaw - self.yaw) * share,
            tilt: mix(self.tilt, other.tilt, share),
        }
    }
}

#[derive(Copy, Clone, Default)]
struct Foot {
    /// Where it is planted, or will be.
    print: Print,
    /// Where it is heading, and where that would be if it needed no tread.
    aim: Print,
    wanted: Vec3,
    /// The share of its own cycle that has passed since it last landed.
    phase: f32,
    pitch: f32,
    swing: Option<Swing>,
}

#[derive(Copy, Clone)]
struct Swing {
    from: Print,
    /// The foot's phase and pitch as it lifted.
    phase: f32,
    pitch: f32,
    /// From 0 to 1.
    progress: f32,
}

/// One foot at this frame, in the world.
pub struct FootPose {
    pub print: Print,
    /// It rolls on its ball when this is positive, and on its heel when it is negative.
    pub pitch: f32,
    /// The share of that pitch by which the toes bend back.
    pub toes: f32,
    /// How far the foot is lifted off its print.
    pub lift: f32,
    /// From 0 on the ground to 1 in the middle of a swing.
    pub freedom: f32,
    /// How far it may fall short of its place, to spare the hips from sinking.
    pub slack: f32,
    /// How far the hips sink ahead of a step down. It is never positive.
    pub dip: f32,
}

/// How the body is walking. Speeds are those of a figure of the usual size.
#[derive(Copy, Clone, Default)]
pub struct Pace {
    pub speed: f32,
    /// The speed forward as a share of a usual walk's, from 0 to 1.
    pub vigour: f32,
    /// From 0 for a walk to 1 for a run.
    pub running: f32,
    /// The share of a cycle for which a foot is planted.
    pub duty: f32,
    cadence: f32,
}

/// Where the feet belong, beyond their usual places: further apart, and further forward.
#[derive(Copy, Clone)]
pub struct Stance {
    pub wider: f32,
    pub forward: f32,
}

/// What one part of a frame goes by.
struct Frame<'a> {
    drive: &'a Drive,
    position: Vec3,
    facing: Quat,
    stance: Stance,
    ground: Option<&'a dyn Ground>,
}

#[derive(Clone, Default)]
pub struct Footsteps {
    /// The left heel strikes at 0, and the right at a half.
    pub phase: f32,
    pub pace: Pace,
    is_stepping: bool,
    feet: [Foot; 2],
    position: Vec3,
    /// The depth of the last tread that a foot has aimed at, unless it has aimed at other ground since.
    tread: Option<f32>,
}

impl Footsteps {
    pub fn planted(&self) -> [bool; 2] {
        self.feet.map(|foot| foot.swing.is_none())
    }

    pub fn advance(&mut self, drive: &Drive, input: &Input, facing: Quat, stance: Stance) {
        let mut frame = Frame { drive, position: drive.position, facing, stance, ground: input.ground };
        self.pace = self.pace_for(&frame);
        let from = std::mem::replace(&mut self.position, drive.position) + drive.carried;
        if drive.seconds.is_infinite() {
            return self.start(&frame, input.phase);
        }
        if drive.carried != Vec3::ZERO {
            self.feet.iter_mut().for_each(|foot| foot.carry(drive.carried));
        }
        let parts = (drive.seconds / LONGEST_PART) as u32 + 1;
        for part in 1..=parts {
            frame.position = from.lerp(drive.position, part as f32 / parts as f32);
            if !self.is_stepping {
                self.set_off_if_needed(&frame, input.velocity);
            }
            if self.is_stepping {
                self.step(&frame, drive.seconds / parts as f32);
            }
        }
        for foot in self.feet.iter_mut().filter(|foot| foot.swing.is_none()) {
            let share = foot.phase / self.pace.duty;
            let roll =
                self.pace.heel_strike() * (1.0 - smoothstep(0.0, 0.22, share)) + self.pace.toe_off(share);
            let roll = roll * (1.0 - 0.7 * drive.slope.abs().min(1.0));
            // A heel that is left far behind or below rises, at any pace.
            let away = (drive.position - foot.print.point) / drive.scale;
            let trailing =
                smoothstep(TRAILING[0], TRAILING[1], away.dot(facing * Vec3::Z) + 0.5 * away.y.max(0.0));
            foot.pitch = mix(roll, HIGHEST_HEEL, trailing * trailing);
        }
    }

    fn pace_for(&self, Frame { drive, facing, .. }: &Frame) -> Pace {
        let velocity = drive.velocity / drive.scale;
        let (speed, forward) = (velocity.length(), velocity.dot(*facing * Vec3::Z).max(0.0));
        let running = smoothstep(RUNNING[0], RUNNING[1], speed);
        // Steps to the side, backward or on a slope are shorter.
        let awkwardness = 0.55 * (speed - forward) / (speed + 0.2) + 0.5 * drive.slope.abs();
        let on_stairs = self.tread.map(|tread| (speed * drive.scale / (2.0 * tread)).min(STAIR_CADENCE));
        let cadence = speed.sqrt() / STRIDE;
        Pace {
            speed,
            vigour: (forward / 1.3).min(1.0),
            running,
            duty: mix(0.69 - 0.065 * speed.min(2.0), 0.47 - 0.03 * speed.min(8.0), running),
            cadence: on_stairs
                .map_or(cadence * (1.0 + awkwardness), |it| it.max(cadence))
                .clamp(LEAST_CADENCE, MOST_CADENCE),
        }
    }

    /// Puts the feet where they would be, had the body always walked as it does now.
    fn start(&mut self, frame: &Frame, phase: f32) {
        let Pace { speed, duty, cadence, .. } = self.pace;
        (self.phase, self.is_stepping) = (phase, speed > MOVING);
        for side in Side::BOTH {
            let own =
                if self.is_stepping { fraction(phase + 0.5 * f32::from(side == Side::Right)) } else { 0.3 };
            let mut landing = |cycles: f32| {
                let wanted = self.place_for(side, frame, cycles / cadence);
                (wanted, self.foothold(wanted, side, frame))
            };
            let (_, from) = landing(-own);
            let (wanted, print) = landing(f32::from(own > duty) - own);
            let progress = (own - duty) / (1.0 - duty);
            let swing =
                (own > duty).then_some(Swing { from, phase: duty, pitch: self.pace.toe_off(1.0), progress });
            self.feet[side as usize] = Foot { print, aim: print, wanted, phase: own, pitch: 0.0, swing };
        }
    }

    /// Where a foot belongs that lands in so many seconds.
    fn place_for(&self, side: Side, frame: &Frame, seconds: f32) -> Vec3 {
        let Pace { vigour, running, duty, cadence, .. } = self.pace;
        let lead = mix(0.4, 0.3, running) * duty / cadence;
        let width = mix(STANDING_WIDTH, WALKING_WIDTH, vigour) + frame.stance.wider;
        let beside = Vec3::new(side.sign() * width, 0.0, frame.stance.forward - 0.025 * (1.0 - vigour));
        frame.position + frame.drive.velocity * (seconds + lead) + frame.facing * beside * frame.drive.scale
    }

    fn foothold(&mut self, point: Vec3, side: Side, frame: &Frame) -> Print {
        let yaw = frame.drive.yaw + side.sign() * TOE_OUT;
        let Some(ground) = frame.ground else {
            self.tread = None;
            return Print { point, yaw, tilt: 0.0 };
        };
        let along = yawed(yaw) * Vec3::Z;
        let sole = along * SOLE * frame.drive.scale;
        let hold = ground.foothold(point + sole);
        self.tread = hold.tread;
        let tilt = -libm::atanf(hold.gradient.dot(along));
        Print { point: hold.point - sole - Vec3::Y * hold.gradient.dot(sole), yaw, tilt }
    }

    /// How far a foot is out of place, and how far it is turned from the body's way.
    fn error_of(&self, side: Side, frame: &Frame) -> (f32, f32) {
        let foot = &self.feet[side as usize];
        let place = self.place_for(side, frame, 0.0);
        let turn = wrapped(frame.drive.yaw + side.sign() * TOE_OUT - foot.print.yaw);
        ((place - foot.wanted).with_y(0.0).length() / frame.drive.scale, turn.abs())
    }

    fn set_off_if_needed(&mut self, frame: &Frame, velocity: Vec3) {
        let [left, right] =
            Side::BOTH.map(|side| self.error_of(side, frame)).map(|it| it.0 / MISPLACED + it.1 / MISTURNED);
        // The foot on the side that the body goes or turns to leads.
        let turn = wrapped(frame.drive.yaw - self.feet[0].print.yaw + TOE_OUT);
        let leftward = velocity.dot(frame.facing * Vec3::X) + turn;
        if left.max(right) > 1.0 || velocity.length() > MOVING * frame.drive.scale {
            let first = if left + leftward >= right { Side::Left } else { Side::Right };
            self.phase = fraction(self.pace.duty + 0.5 * f32::from(first == Side::Right));
            for side in Side::BOTH {
                self.feet[side as usize].phase = self.pace.duty - 0.5 * f32::from(side != first);
            }
            self.is_stepping = true;
            self.lift(first);
        }
    }

    fn lift(&mut self, side: Side) {
        let foot = &mut self.feet[side as usize];
        foot.swing =
            Some(Swing { from: foot.print, phase: foot.phase.min(0.9), pitch: foot.pitch, progress: 0.0 });
    }

    fn step(&mut self, frame: &Frame, seconds: f32) {
        let mut strain: f32 = 0.0;
        for foot in self.feet.iter().filter(|foot| foot.swing.is_none()) {
            let distance = (foot.print.point - frame.position).with_y(0.0).length() / frame.drive.scale;
            let twist = wrapped(frame.drive.yaw - foot.print.yaw).abs();
            strain = strain
                .max(8.0 * (distance - mix(STRAINED[0], STRAINED[1], self.pace.vigour)))
                .max(twist - TWISTED);
        }
        let cadence = (self.pace.cadence * (1.0 + strain)).min(HURRIED_CADENCE.max(1.2 * self.pace.cadence));
        self.phase = fraction(self.phase + cadence * seconds);
        for side in Side::BOTH {
            let foot = &mut self.feet[side as usize];
            foot.phase += cadence * seconds;
            let distance = (foot.print.point - frame.position).with_y(0.0).length() / frame.drive.scale;
            let is_left_behind = distance > self.pace.longest_trail() && foot.phase > 0.3 * self.pace.duty;
            if foot.swing.is_none() && (foot.phase >= self.pace.duty || is_left_behind) {
                if self.pace.speed < STILL && self.planted() == [true; 2] {
                    self.is_stepping = false;
                    return;
                }
                // It lifted within this part of the frame.
                let foot = &mut self.feet[side as usize];
                let now = foot.phase;
                foot.phase = self.pace.duty.min(now).max(now - cadence * seconds);
                self.lift(side);
                self.feet[side as usize].phase = now;
            }
            self.swing(side, frame, cadence);
        }
    }

    fn swing(&mut self, side: Side, frame: &Frame, cadence: f32) {
        let mut foot = self.feet[side as usize];
        let Some(swing) = &mut foot.swing else { return };
        let before = swing.progress;
        swing.progress = ((foot.phase - swing.phase) / (1.0 - swing.phase)).min(1.0);
        // Late in a swing there is no time to go for another tread.
        if before < if self.tread.is_some() { 0.45 } else { 0.85 } {
            let wanted = self.place_for(side, frame, (1.0 - foot.phase) / cadence);
            let outward = frame.facing * Vec3::X * side.sign();
            let other = &self.feet[1 - side as usize];
            let gap = (wanted - other.swing.map_or(other.print, |it| it.from).point).dot(outward);
            let crowding =
                (CLEARANCE * frame.drive.scale - gap).clamp(0.0, 2.0 * CLEARANCE) * (1.0 - self.pace.vigour);
            let change = wanted + outward * crowding - foot.wanted;
            let most = if before == 0.0 { f32::MAX } else { WAVERING * (swing.progress - before) };
            foot.wanted += change.clamp_length_max(most);
            foot.aim = self.foothold(foot.wanted, side, frame);
        }
        let share = if before == 0.0 { 1.0 } else { 3.0 * (swing.progress - before) / (1.0 - before) };
        foot.print = foot.print.mixed(foot.aim, share.min(1.0));
        if swing.progress == 1.0 {
            (foot.swing, foot.phase, foot.print.yaw) = (None, foot.phase - 1.0, wrapped(foot.print.yaw));
        }
        self.feet[side as usize] = foot;
    }

    pub fn pose_of(&self, side: Side, drive: &Drive) -> FootPose {
        let Foot { print, pitch, swing, .. } = self.feet[side as usize];
        let Some(Swing { from, pitch, progress, .. }) = swing else {
            return FootPose { print, pitch, toes: 1.0, lift: 0.0, freedom: 0.0, slack: 0.0, dip: 0.0 };
        };
        let Pace { speed, vigour, running, .. } = self.pace;
        let share = mix(smoothstep(0.0, 1.0, progress), progress, 0.45 * running);
        // The foot goes on turning the way that it began to, even past half a turn.
        let mut between = Print { yaw: mix(from.yaw, print.yaw, share), ..from.mixed(print, share) };
        // A foot rises before it crosses a step, and sinks after.
        let rise = (print.point.y - from.point.y) / drive.scale;
        let [begins, ends] = if rise > 0.0 { [0.0, 0.72] } else { [0.25, 1.0] };
        between.point.y = mix(from.point.y, print.point.y, smoothstep(begins, ends, progress));
        let early = progress * (1.7 - 0.7 * progress);
        let kick = running * (0.06 + 0.04 * speed.min(7.0));
        let clearance = 0.03 + 0.012 * vigour * (1.0 + drive.mood) + 0.1 * rise.abs().min(0.4);
        let landing = self.pace.heel_strike() * (1.0 - 0.7 * drive.slope.abs().min(1.0));
        FootPose {
            print: between,
            pitch: mix(pitch, landing, smoothstep(0.1, 0.92, progress))
                + (0.12 * vigour + 0.5 * running) * bump(early),
            toes: 1.0 - smoothstep(0.0, 0.4, progress),
            lift: clearance * bump(early).sqrt() * smoothstep(0.0, 0.2, progress) + kick * bump(early),
            freedom: 4.0 * progress * (1.0 - progress),
            slack: 0.35 * (smoothstep(0.0, 0.35, progress) - smoothstep(0.45, 0.85, progress)),
            dip: ((print.point.y - drive.position.y) / drive.scale).clamp(-0.3, 0.0)
                * smoothstep(0.0, 1.0, progress),
        }
    }
}

impl Foot {
    fn carry(&mut self, by: Vec3) {
        let points = [&mut self.print.point, &mut self.aim.point, &mut self.wanted];
        for point in points.into_iter().chain(self.swing.as_mut().map(|swing| &mut swing.from.point)) {
            *point += by;
        }
    }
}

impl Pace {
    /// A foot that is further from the body than this lifts before its time, which saves a lunge.
    fn longest_trail(&self) -> f32 {
        (0.7 * self.speed * self.duty / self.cadence).max(0.42) * mix(0.85, 1.0, self.vigour)
    }

    fn heel_strike(&self) -> f32 {
        self.vigour * mix(-0.27, -0.08, self.running)
    }

    /// The pitch of a foot that is so far through its stance, as its heel rises.
    fn toe_off(&self, share: f32) -> f32 {
        let begins = mix(0.5, 0.35, self.running);
        let rise = ((share - begins) / (1.0 - begins)).clamp(0.0, 1.0);
        0.88 * self.vigour * rise * rise
    }
}
