//! Vehicles and their lights, for a host that draws them.

use crate::queries::{Lent, lend};
use crate::status::Status;
use crate::world::{World, with};

#[repr(C)]
pub enum VehicleKind {
    Car = 0,
    Lorry = 1,
    Bicycle = 2,
    Bus = 3,
    Tram = 4,
}

/// A vehicle, or one rigid section of one that is longer than 12 m.
#[repr(C)]
pub struct Vehicle {
    /// Vehicles and people are numbered together.
    pub id: u64,
    pub kind: VehicleKind,
    /// It counts from 0 at the front.
    pub section: u32,
    /// The x and y of its centre, and the height of the road there.
    pub position: [f64; 3],
    /// Of unit length.
    pub heading: [f64; 2],
    /// The metres that the road rises for each metre ahead.
    pub slope: f64,
    pub speed: f64,
    pub length: f64,
    pub width: f64,
    /// In the whole vehicle.
    pub passengers: u32,
}

#[repr(C)]
pub enum Light {
    Red = 0,
    Amber = 1,
    Green = 2,
}

/// Where a lane's vehicles wait for a signal.
#[repr(C)]
pub struct StopLine {
    pub position: [f64; 3],
    /// The direction of the lane.
    pub heading: [f64; 2],
    pub width: f64,
    pub light: Light,
}

/// Each rigid section of each vehicle. Those of one vehicle follow each other. crowdc_agents has only the people.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_vehicles(
    world: *mut World,
    first: *mut *const Vehicle,
    count: *mut usize,
) -> Status {
    with(world, |world, Lent { vehicles, .. }| {
        let all = world.vehicle_views().flat_map(|view| {
            (0..).zip(view.sections()).map(move |(section, it)| Vehicle {
                id: it.id,
                kind: match it.kind {
                    crowdc::VehicleKind::Lorry => VehicleKind::Lorry,
                    crowdc::VehicleKind::Bicycle => VehicleKind::Bicycle,
                    crowdc::VehicleKind::Bus => VehicleKind::Bus,
                    crowdc::VehicleKind::Tram => VehicleKind::Tram,
                    _ => VehicleKind::Car,
                },
                section,
                position: it.position,
                heading: it.heading,
                slope: it.slope,
                speed: it.speed,
                length: it.length,
                width: it.width,
                passengers: view.passengers() as u32,
            })
        });
        lend(first, count, vehicles, |array| array.extend(all))
    })
}

/// Each stop line with its light. Their order changes only with an edit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_stop_lines(
    world: *mut World,
    first: *mut *const StopLine,
    count: *mut usize,
) -> Status {
    with(world, |world, Lent { stop_lines, .. }| {
        let lines = world.scene().streets().into_iter().flat_map(crowdc::Streets::stop_lines);
        let all = lines.zip(world.lights()).map(|(line, light)| StopLine {
            position: line.position,
            heading: line.heading,
            width: line.width,
            light: match light {
                crowdc::Light::Red => Light::Red,
                crowdc::Light::Amber => Light::Amber,
                crowdc::Light::Green => Light::Green,
            },
        });
        lend(first, count, stop_lines, |array| array.extend(all))
    })
}
