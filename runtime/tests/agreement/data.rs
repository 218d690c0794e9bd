//! Random code with structs, lists, nested arrays, `switch`, joined strings and events that carry values, and scenes with
//! loops and tables.

use crate::code::{Type, Writer};

/// The random programs import this `AS kit`.
pub const KIT: &str = "
ENUM Grade { low, mid, high }
STRUCT Load { integer count = 2; vec at; Grade grade = mid; }
FUNCTION integer deep(Load loads[]) {{ integer sum; for (Load it : loads) sum += it.count % 50; return sum; }}
";

/// The scene of [`Writer::loops`] reads this as `trips.csv`.
pub const TRIPS: &str =
    "Trips\n\nStart;Goal;People;Speed (m/s)\n0:00:01;far;2;0,9\n0:00:02;near;1;1,5\n0:00:03;far;0;1\n";

pub const PRELUDE: &str = "
IMPORT \"kit.hpts\" AS kit;
STRUCT Cart { kit.Load first; string label = \"cart\"; float weights[4]; kit.Load loads[..3]; integer tally[kit.Grade]; }
EVENT haul(kit.Load load, float pace);
GLOBAL kit.Load depot[..1000];
FUNCTION kit.Load heavier(kit.Load load, integer by) {{ load.count += by % 9; return load; }}
FUNCTION string tagged(string text, kit.Grade grade) {{ return text == \"a1\" ? text : text + \"/\" + grade; }}
TEST \"loads add up\" {{ assert(kit.deep({kit.Load(), kit.Load(3)}) == 5); }}
";

/// In these, `C` and `D` are carts, and `L` is a load.
const STATEMENTS: &[&str] = &[
    "C = D;",
    "C.first = L;",
    "C.first = heavier(L, $i);",
    "C.loads = {L, D.first};",
    "C.weights = {C.weights[3], $f, C.weights[0]};",
    "if (size(C.loads) < 3) push(C.loads, D.first);",
    "{ kit.Load next = L; if (size(C.loads) < 3) push(C.loads, next); }",
    "if (size(C.loads) > 0) print(pop(C.loads));",
    "if (size(C.loads) > 1) remove(C.loads, size(C.loads) - 2);",
    "clear(C.loads);",
    "C.tally[L.grade] += 1;",
    "for (kit.Grade grade : kit.Grade) C.tally[grade] += int(grade) + $i % 3;",
    "for (kit.Load load : C.loads) print(load.at, $b);",
    "print(C, C == D, C.first != L);",
    "print(kit.deep(C.loads), C.loads == D.loads);",
    "{ integer grid[2][3] = {{1, $i}, {$i % 5}}; grid[1] = grid[abs($i % 2)]; print(grid, grid[0] == grid[1]); }",
    "{ Cart fleet[20]; fleet[abs($i % 20)] = C; Cart spare[..20] = fleet; print(spare[7], spare == fleet); }",
];
const RISKY: &[&str] =
    &["push(C.loads, L);", "pop(C.loads);", "print(C.loads[$i]);", "C.label = tagged($s, kit.low);"];
/// Nothing in these may wait.
const JOINS: &[&str] = &[
    "print($s + $i + C.first, tagged(\"a\" + $i, C.first.grade));",
    "print(\"at \" + $v == $s + $f, tagged($s, kit.high) < $s + $b);",
];
const IN_THE_WORLD: &[&str] = &[
    "SEND haul(L, $f);",
    "if (chance(0.1)) { SEND haul(L, 1) TO ALL; }",
    "SEND haul(C.first, 2) TO GROUP;",
    "if (size(depot) < 9 && chance(0.3)) push(depot, C.first);",
    "if (size(depot) > 0) C.first = pop(depot);",
    "record(\"grade \" + C.first.grade, size(depot));",
];
const WITH_A_BODY: &[&str] =
    &["SEND haul(L, 3) WITHIN 1.5;", "if (count(1) > 0) print(neighbors(1)[0], neighbors(0.6));"];

impl Writer {
    /// Declares a cart, whose fields then count as variables.
    pub fn cart(&mut self, name: &str) -> String {
        let first = if self.chance(0.5) { format!(" = Cart({})", self.load()) } else { String::new() };
        let fields = [
            ("first.count", Type::Integer),
            ("first.at", Type::Vec),
            ("weights[]", Type::Float),
            ("label", Type::String),
        ];
        self.variables.extend(fields.map(|(field, ty)| (format!("{name}.{field}"), ty)));
        format!("Cart {name}{first};")
    }

    /// Loops and a table for a scene that has `yard`, `near`, `far` and `ping`, and the machine that reads them.
    pub fn loops(&mut self) -> (String, String) {
        let (rows, seats) = (self.random.u32(1..4), self.random.u32(1..4));
        let scene = format!(
            "CONST rows {rows} TABLE trips FILE \"trips.csv\"
             FOR i IN 1..rows FOR j IN 1..{seats} seat[i][j] POSITION ((0.3 * i) (0.4 * j + sin(i) / 9)) END END
             FOR row IN trips
               GROUP trip[row] SIZE row.people IN yard SPEED row.speed RATE 2 FROM row.start GOES TO row.goal GOES TO seat[rows][1] LEAVES
             END
             GROUP wave SIZE (1 + rows % 2) IN yard RATE 3 UNTIL 4 ON EACH ping RUNS Usher"
        );
        let [row, seat, trip] =
            [rows, seats, 3].map(|count| format!("1 + abs({} % {count})", self.fill(&["$i"], 1)));
        let script = format!(
            "STRUCT Trip {{ place goal; float speed; }}
             SMACHINE Usher; {{ INITIAL s; STATES {{ s; DO {{{{
               print(trips[{trip}].people, size(members(trip[1])));
               move_to(seat[{row}][{seat}]);
               for (Trip next : trips) {{ set_speed(next.speed); move_to(next.goal); }}
             }}}} }} }}"
        );
        (scene, script)
    }

    fn load(&mut self) -> String {
        self.fill(&["kit.Load()", "kit.Load($i % 100, $v)", "kit.Load(1, $v, kit.Grade(abs($i % 3)))"], 1)
    }

    pub fn data_statement(&mut self, depth: u32) -> String {
        let carts: Vec<_> = self
            .variables
            .iter()
            .filter_map(|(name, _)| name.strip_suffix(".label"))
            .map(String::from)
            .collect();
        if carts.is_empty() {
            return self.declaration();
        }
        let may = self.may;
        let forms = match self.random.u32(..10) {
            0 if depth > 0 => return self.switch(depth - 1),
            1 => {
                (self.may.pauses, self.may.long_calls) = (false, false);
                if may.long_calls { &["play(\"haul \" + C.first.grade, $d);"] } else { JOINS }
            }
            2..5 if may.world => IN_THE_WORLD,
            5 if may.body => WITH_A_BODY,
            _ if self.chance(self.risk) => RISKY,
            _ => STATEMENTS,
        };
        let [first, second] = [(); 2].map(|()| self.pick(&carts));
        let load = self.load();
        // Several agents may find room in a global's list, and then overfill it together.
        let form = Some(self.pick(forms))
            .filter(|form| first != "van" || !form.contains("< 3) push(C"))
            .unwrap_or("C = D;");
        let words = form.split_inclusive(|letter: char| !letter.is_alphanumeric()).map(|word| {
            let meaning = [("C", &first), ("D", &second), ("L", &load)]
                .into_iter()
                .find(|(mark, _)| word.len() == 2 && word.starts_with(mark));
            meaning.map_or(word.to_string(), |(_, text)| format!("{text}{}", &word[1..]))
        });
        let text = self.fill(&[&words.collect::<String>()], 1);
        self.may = may;
        text
    }

    fn switch(&mut self, depth: u32) -> String {
        let [subject, one, two] = self.pick(&[
            ["$i % 4", "0, -1", "2"],
            ["kit.Grade(abs($i % 3))", "kit.low", "kit.high"],
            ["$s", "\"a\"", "\"\", \"b c\""],
        ]);
        let subject = self.fill(&[subject], 1);
        let [first, second, rest] = [(); 3].map(|()| self.statements(2, depth));
        let early = self.fill(&["if ($b) break;"], 1);
        format!("switch ({subject}) {{ case {one}: {early} {first} default: {rest} case {two}: {second} }}")
    }
}
