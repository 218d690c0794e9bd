//! Makes well-typed expressions and statements at random.

use fastrand::Rng;

/// Stand for `true` and for nothing, either of which may take a step.
pub const PAUSING_TEST: &str = "@test";
pub const PAUSING_STATEMENT: &str = "@statement";

#[derive(Copy, Clone, PartialEq)]
pub enum Type {
    Integer,
    Float,
    Boolean,
    Vec,
    String,
}

pub const TYPES: [Type; 5] = [Type::Integer, Type::Float, Type::Boolean, Type::Vec, Type::String];

impl Type {
    pub fn name(self) -> &'static str {
        ["integer", "float", "boolean", "vec", "string"][self as usize]
    }
}

/// What the code may use where it stands.
#[derive(Copy, Clone, Default)]
pub struct Freedom {
    /// Clocks, events and other agents.
    pub world: bool,
    pub body: bool,
    pub long_calls: bool,
    pub pauses: bool,
    pub in_loop: bool,
}

pub struct Writer {
    pub random: Rng,
    pub may: Freedom,
    /// Whatever can be read and assigned: variables, and arrays of four with `[]` after their names.
    pub variables: Vec<(String, Type)>,
    /// Each takes an integer and a vec.
    pub functions: Vec<(String, Type)>,
    /// Each takes a float.
    pub actions: Vec<String>,
    /// How often to write something that can fail.
    pub risk: f64,
    names: u32,
}

impl Writer {
    pub fn new(seed: u64) -> Writer {
        let mut random = Rng::with_seed(seed);
        let risk = [0.0, 0.0, 0.01, 0.05][random.usize(..4)];
        let (variables, functions, actions) = Default::default();
        Writer { random, may: Freedom::default(), variables, functions, actions, risk, names: 0 }
    }

    pub fn chance(&mut self, p: f64) -> bool {
        self.random.f64() < p
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())].clone()
    }

    /// Picks one of the forms, and fills its holes: `$i`, `$f`, `$b`, `$v` and `$s` take
    /// an expression of that type, `$e` an event, and `$d` a duration.
    pub fn fill(&mut self, forms: &[&str], depth: u32) -> String {
        let mut parts = self.pick(forms).split('$');
        let mut text = parts.next().unwrap().to_string();
        for part in parts {
            text += &match "ifbvs".find(&part[..1]) {
                Some(index) => self.expression(TYPES[index], depth),
                None if part.starts_with('e') => self.pick(&["ping", "pong", "bell"]).into(),
                None => self.pick(&["0", "0.1", "0.3", "0.7", "1.5", "uniform(0, 1)"]).into(),
            };
            text += &part[1..];
        }
        text
    }

    fn variable(&mut self, ty: Type, depth: u32) -> Option<String> {
        let fitting: Vec<_> =
            self.variables.iter().filter(|(_, its)| *its == ty).map(|(name, _)| name.clone()).collect();
        let name = self.random.choice(fitting)?;
        let index = if self.chance(self.risk) { "[$i]" } else { "[abs($i % 4)]" };
        Some(match name.strip_suffix("[]") {
            Some(array) if depth > 0 => array.to_string() + &self.fill(&[index], depth - 1),
            Some(array) => format!("{array}[1]"),
            None => name,
        })
    }

    pub fn expression(&mut self, ty: Type, depth: u32) -> String {
        if let Some(variable) =
            self.variable(ty, depth).filter(|_| self.chance(if depth == 0 { 0.7 } else { 0.2 }))
        {
            return variable;
        }
        let Some(depth) = depth.checked_sub(1) else { return self.literal(ty) };
        let callable: Vec<_> = self.functions.iter().filter(|(_, result)| *result == ty).cloned().collect();
        let text = match self.random.u32(..20) {
            0 if !callable.is_empty() => self.pick(&callable).0 + &self.fill(&["($i, $v)"], depth),
            1 => format!(
                "{} ? {} : {}",
                self.fill(&["$b"], depth),
                self.expression(ty, depth),
                self.expression(ty, depth)
            ),
            2 => self.assignment(ty, depth).unwrap_or_else(|| self.literal(ty)),
            3 | 4 if self.may.pauses => {
                format!("{PAUSING_TEST} ? {} : {}", self.expression(ty, depth), self.literal(ty))
            }
            3 if self.may.world => self.fill(WORLD[ty as usize], depth),
            4 if self.may.body => self.fill(BODY[ty as usize], depth),
            5 if self.may.long_calls && ty == Type::Boolean => self.long_call(true),
            _ if self.chance(self.risk) && ty == Type::Integer => self.fill(RISKY, depth),
            _ => self.fill(PLAIN[ty as usize], depth),
        };
        format!("({text})")
    }

    fn literal(&mut self, ty: Type) -> String {
        self.pick(LITERALS[ty as usize]).into()
    }

    fn assignment(&mut self, ty: Type, depth: u32) -> Option<String> {
        let forms: &[&str] = match ty {
            Type::Integer => &[" = $i % 1000", " += $i % 9", " -= 3", " /= 2", "++", "--"],
            Type::Float => &[" = $f", " += $f", " *= $f", " /= $i", "--"],
            Type::Vec => &[" = $v", " += $v", " *= $f"],
            Type::String => &[" = $s"],
            // As a value it would be refused in a condition.
            Type::Boolean => return None,
        };
        Some(self.variable(ty, depth)? + &self.fill(forms, depth))
    }

    fn long_call(&mut self, gives_boolean: bool) -> String {
        let (actions, may) = (self.actions.clone(), self.may);
        match self.random.u32(if gives_boolean { 0..2 } else { 0..5 }) {
            0 if !actions.is_empty() => self.pick(&actions) + &self.fill(&["($d)"], 0),
            1 if may.body => self.fill(
                &["move_to(near)", "move_to(far)", "move_to(random_point(yard))", "move_to(nearest(3))"],
                0,
            ),
            2 => {
                self.may.long_calls = false;
                let call = self
                    .fill(&["wait_until($b)", "wait_until(happened($e))", "wait_until(step() % 7 == 0)"], 1);
                self.may = may;
                call
            }
            _ if gives_boolean => "true".into(),
            _ => self.fill(&["wait($d)", "play($s, $d)"], 0),
        }
    }

    /// Declares a variable, and gives the declaration.
    pub fn declaration(&mut self) -> String {
        let ty = self.pick(&TYPES);
        self.names += 1;
        let name = format!("v{}", self.names);
        if self.chance(0.2) {
            return self.cart(&name);
        }
        let (text, known) = match self.random.u32(..5) {
            0 => (
                format!("{name}[4] = {{{}, {}}}", self.expression(ty, 1), self.expression(ty, 1)),
                format!("{name}[]"),
            ),
            1 => (name.clone(), name),
            _ => (format!("{name} = {}", self.expression(ty, 2)), name),
        };
        self.variables.push((known, ty));
        format!("{} {text};", ty.name())
    }

    pub fn statements(&mut self, most: usize, depth: u32) -> String {
        let outer = self.variables.len();
        let list: Vec<_> = (0..self.random.usize(1..=most)).map(|_| self.statement(depth)).collect();
        self.variables.truncate(outer);
        list.join("\n")
    }

    fn statement(&mut self, depth: u32) -> String {
        let may = self.may;
        match self.random.u32(..18) {
            14.. => self.data_statement(depth),
            0 | 1 => self.declaration(),
            2 | 3 if depth > 0 => {
                format!(
                    "if ({}) {{ {} }} else {{ {} }}",
                    self.fill(&["$b"], 2),
                    self.statements(3, depth - 1),
                    self.statements(2, depth - 1)
                )
            }
            4 if depth > 0 => self.repetition(depth - 1),
            5 if may.in_loop => self.fill(&["if ($b) { break; }", "if ($b) { continue; }"], 2),
            6 | 7 if may.pauses => PAUSING_STATEMENT.into(),
            6 | 7 if may.long_calls => self.long_call(false) + ";",
            8 if may.world => self.fill(
                &[
                    "send($e);",
                    "if (chance(0.1)) { broadcast($e); }",
                    "SEND $e TO GROUP;",
                    "total += $i % 5;",
                ],
                1,
            ),
            9 if may.body => self.fill(ACTS, 1),
            10 => self.fill(&["print($i, $f);", "print($v, $b, $s);"], 3),
            11 if self.chance(self.risk) => self.fill(&["assert($b, $s, $i);", "print(deep($i + 150));"], 1),
            _ => {
                let ty = self.pick(&TYPES);
                let other = self.variable(Type::Boolean, 1).map(|name| name + &self.fill(&[" = $b"], 2));
                self.assignment(ty, 2).or(other).unwrap_or_default() + ";"
            }
        }
    }

    fn repetition(&mut self, depth: u32) -> String {
        let may = self.may;
        self.names += 1;
        let name = format!("n{}", self.names);
        let array = self.variables.iter().rfind(|(name, _)| name.ends_with("[]")).cloned();
        let head = match (self.random.u32(..4), array) {
            (0, Some((array, ty))) => {
                format!("for ({} {name} : {})", ty.name(), array.trim_end_matches("[]"))
            }
            (1, _) if may.body => {
                self.may.long_calls = false;
                format!("for (agent {name} : neighbors(0.8))")
            }
            (2, _) => {
                format!("integer {name} = 3; while ({name}-- > 0 && {})", self.fill(&["$b", "true"], 1))
            }
            _ => format!("for (integer {name} = 0; {name} < 3; {name} += {} ? 1 : 2)", self.fill(&["$b"], 1)),
        };
        self.may.in_loop = true;
        let body = self.statements(3, depth);
        self.may = may;
        format!("{head} {{ {body} }}")
    }
}

// Each of these tables has a row for each type.
const LITERALS: [&[&str]; 5] = [
    &["0", "1", "2", "(-3)", "7", "100"],
    &["0.0", "0.5", "(-1.25)", "3.0", "1e10", "0.1"],
    &["true", "false"],
    &["vec(0, 0)", "vec(1, -2.5)"],
    &["\"\"", "\"a\"", "\"b c\""],
];
const PLAIN: [&[&str]; 5] = [
    &[
        "$i + $i",
        "$i - $i",
        "$i % 100 * $i % 1000",
        "$i / 3",
        "$i % 7",
        "-$i",
        "abs($i)",
        "min($i, $i)",
        "clamp($i, -5, $i)",
        "random_int(-2, 9)",
        "round(clamp($f, -9, 9))",
    ],
    &[
        "$f + $f",
        "$f - $i",
        "$f * $f",
        "$f / $f",
        "$f % $f",
        "-$f",
        "sqrt($f)",
        "sin($f)",
        "pow($f, $f)",
        "max($f, $i)",
        "length($v)",
        "dot($v, $v)",
        "distance($v, $v)",
        "$v.x",
        "$v.y",
        "normal(0, $f)",
    ],
    &[
        "$b && $b",
        "$b || $b",
        "!$b",
        "$i < $i",
        "$f >= $f",
        "$i == $f",
        "$v != $v",
        "$s < $s",
        "$s == $s",
        "$b != $b",
        "chance(0.5)",
    ],
    &["vec($f, $f)", "$v + $v", "$v - $v", "$v * $f", "$i * $v", "$v / $f", "-$v", "normalize($v)"],
    &["$s"],
];
const WORLD: [&[&str]; 5] = [
    &["step()", "population()", "count_in(near)", "total", "size(agents_in(far))"],
    &["time()", "time_in_state()"],
    &["happened($e)", "sender($e) == none"],
    &["far.position"],
    &["$s"],
];
const BODY: [&[&str]; 5] = [
    &["count(2)", "self.id", "size(members(self.group))"],
    &["self.speed", "density(1)", "path_length(far)"],
    &[
        "arrived()",
        "inside(near)",
        "nearest(1) != none",
        "can_see(far, 30, 120)",
        "nearest_visible(3, 120) != none",
        "touching(0.3) == none",
    ],
    &["self.position", "self.velocity", "self.heading", "nearest_wall()"],
    &["$s"],
];
const RISKY: &[&str] = &[
    "$i / $i",
    "$i % $i",
    "$i * 4611686018427387904",
    "9223372036854775807 + $i",
    "int($f)",
    "floor($f * 1e9)",
    "random_int($i, $i)",
];
const ACTS: &[&str] = &[
    "go_to(near);",
    "go_to(far);",
    "steer(vec($i % 2, 1));",
    "stop();",
    "set_speed(uniform(1, 2));",
    "face(far);",
    "if (chance(0.2)) { set_emotion(chance(0.5) ? SAD : HAPPY); set_status(busy); }",
    "if (chance(0.1)) { join(pairs); } else if (chance(0.1)) { leave_group(); } else { lead(); }",
    "SEND $e WITHIN 1.5;",
    "SEND $e TO nearest(2);",
    "if (chance(0.03)) { leave(); }",
    "if (chance(0.02)) { spawn(Guest, near); }",
];
