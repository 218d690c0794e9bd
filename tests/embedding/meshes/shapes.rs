//! Levels for the tests, and crowds that cross them.

use std::f64::consts::TAU;

use crowdc::{Error, Program, Scripts, Settings, World, mesh_file};
use glam::{DVec2, DVec3};

/// Faces of four corners, each x, y and height.
#[derive(Clone, Default)]
pub struct Level(pub Vec<[[f64; 3]; 4]>);

impl Level {
    pub fn slab(self, corners: [f64; 4], height: f64) -> Level {
        self.ramp(corners, [height; 2])
    }

    /// It goes from one height in the west to another in the east.
    pub fn ramp(mut self, [x0, y0, x1, y1]: [f64; 4], [west, east]: [f64; 2]) -> Level {
        self.0.push([[x0, y0, west], [x1, y0, east], [x1, y1, east], [x0, y1, west]]);
        self
    }

    pub fn wall(mut self, [x0, y0, x1, y1]: [f64; 4], [foot, top]: [f64; 2]) -> Level {
        self.0.push([[x0, y0, foot], [x1, y1, foot], [x1, y1, top], [x0, y0, top]]);
        self
    }

    pub fn turned(self, angle: f64) -> Level {
        Level(self.0.into_iter().map(|face| face.map(|corner| turn(corner, angle))).collect())
    }

    /// A field of 50 by 30 m. A ramp in the west leads up to a deck 4 m above (30 15) to (45 25).
    pub fn bridge(width: f64) -> Level {
        let field = Level::default().slab([0.0, 0.0, 50.0, 30.0], 0.0);
        let span = field
            .ramp([5.0, 18.0, 17.0, 18.0 + width], [0.0, 4.0])
            .slab([17.0, 18.0, 30.0, 18.0 + width], 4.0);
        span.slab([30.0, 15.0, 45.0, 25.0], 4.0)
    }

    /// Two turns that rise by 4 m each, from a yard in the west to one in the east. Also gives the middles of those.
    pub fn spiral(inner: f64, outer: f64) -> (Level, [[f64; 3]; 2]) {
        let corner = |radius: f64, step: u32| {
            let share = f64::from(step) / 24.0;
            let (sine, cosine) = libm::sincos(TAU * share);
            [radius * sine, -radius * cosine, 4.0 * share]
        };
        let face = |step| {
            [corner(inner, step), corner(outer, step), corner(outer, step + 1), corner(inner, step + 1)]
        };
        let mut level = Level((0..48).map(face).collect());
        for (side, height) in [(-1.0, 0.0), (1.0, 8.0)] {
            level = level.slab([0.0, -outer, side * (outer + 2.0), -inner], height);
            level =
                level.slab([side * (outer + 2.0), -outer - 4.0, side * (outer + 12.0), 4.0 - inner], height);
        }
        let y = -(inner + outer) / 2.0;
        (level, [[-outer - 7.0, y, 0.0], [outer + 7.0, y, 8.0]])
    }

    pub fn file(&self) -> Vec<u8> {
        let firsts = (0..self.0.len() as u32).map(|face| 4 * face);
        let triangles: Vec<_> = firsts.flat_map(|it| [[it, it + 1, it + 2], [it, it + 2, it + 3]]).collect();
        mesh_file(self.0.as_flattened(), &triangles).unwrap()
    }

    /// The scene follows `WALKABLE MESH`, unless it has a `WALKABLE` of its own.
    pub fn compile(&self, scene: &str, machines: &str) -> Result<Program, Error> {
        let ground = if scene.contains("WALKABLE") { "" } else { r#"WALKABLE MESH "a.obj""# };
        let scripts = Scripts::new().text("a.obj", self.file()).text("a.hpts", machines);
        scripts.text("a.vic", format!("{ground} {scene}")).compile()
    }

    pub fn world(&self, scene: &str, machines: &str) -> World {
        World::new(&self.compile(scene, machines).unwrap(), &Settings::new()).unwrap()
    }
}

pub fn turn([x, y, height]: [f64; 3], angle: f64) -> [f64; 3] {
    DVec2::from_angle(angle).rotate(DVec2::new(x, y)).extend(height).into()
}

pub fn region([x, y, height]: [f64; 3]) -> String {
    format!("REGION ({:.2} {height} {:.2}) ({:.2} {height} {:.2})", x - 2.5, y - 2.5, x + 2.5, y + 2.5)
}

/// What has been seen of a crowd until all had left.
#[derive(Debug, Default)]
pub struct Crossing {
    pub seconds: f64,
    /// The most that anybody's height has changed in one step.
    pub jump: f64,
    /// The least distance between two on one level.
    pub nearest: f64,
}

pub fn cross(world: &mut World, limit: f64) -> Crossing {
    let mut crossing = Crossing { nearest: f64::MAX, ..Crossing::default() };
    while world.population() > 0 {
        assert!(world.time() < limit, "{} are left: {:?}", world.population(), world.troubles());
        let before: Vec<_> = world.agent_views().map(|it| it.body()).collect();
        world.step().unwrap();
        for (index, old) in before.iter().enumerate() {
            let own = DVec3::from(old.position);
            let gaps = before[..index].iter().map(|other| DVec3::from(other.position) - own);
            let level = gaps.filter(|gap| gap.z.abs() < 1.0).map(|gap| gap.truncate().length());
            crossing.nearest = level.fold(crossing.nearest, f64::min);
            let rise = world.agent(old.id).map_or(0.0, |now| now.position[2] - own.z);
            crossing.jump = crossing.jump.max(rise.abs());
        }
    }
    Crossing { seconds: world.time(), ..crossing }
}

/// What a scenario prints after a second.
pub fn printed(level: &Level, scene: &str, code: &str) -> String {
    let machines = format!("SMACHINE Asker; {{ INITIAL s; STATES {{ s; DO {{{{ wait(1); {code} }}}} }} }}");
    let program = level.compile(scene, &machines).unwrap();
    let [native, interpreted] = [false, true].map(|is_interpreted| {
        let mut world = World::new(&program, &Settings::new().interpreted(is_interpreted)).unwrap();
        (0..15).for_each(|_| world.step().unwrap());
        world.take_printed().trim().to_string()
    });
    assert_eq!(native, interpreted);
    native
}

pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("CROWDC_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

/// Checks the interpreter on one thread against native code on three, which is restored before each round.
pub fn agreeing_run(program: &Program, rounds: u32, steps: u32) -> World {
    let mut one = World::new(program, &Settings::new().threads(1).interpreted(true)).unwrap();
    let mut other = World::new(program, &Settings::new().threads(3)).unwrap();
    for _ in 0..rounds {
        other = World::restore(program, &Settings::new().threads(3), &other.save()).unwrap().0;
        (0..steps).for_each(|_| [&mut one, &mut other].into_iter().for_each(|world| world.step().unwrap()));
        assert_eq!(one.hash(), other.hash());
    }
    one
}
