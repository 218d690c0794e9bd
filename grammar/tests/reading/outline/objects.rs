//! Writes the tree of a `.sobj` file.

use crowdc_grammar::expression::{ExprId, Expressions, Operator};
use crowdc_grammar::sobj::tree::*;
use crowdc_grammar::vic::tree::Points;

use super::{behavior_call, expression, flag, join, names, part, skipped};

pub fn sobj(module: &Module) -> String {
    let outline = Outline(&module.expressions);
    let item = |item: &Item| match item {
        Item::Import(file) => format!("import {}\n", file.path),
        Item::Units { per_metre, .. } => format!("units {per_metre}\n"),
        Item::Object(object) => format!("object {}\n", outline.object(object)),
        Item::Template(template) => format!("template {}\n", outline.object(template)),
    };
    join(&module.items, "", item) + skipped(&module.skipped_words).trim_start()
}

struct Outline<'a>(&'a Expressions);

impl Outline<'_> {
    fn values(&self, ids: &[ExprId]) -> String {
        join(ids, ", ", |&id| expression(self.0, id))
    }

    fn option(&self, label: &str, id: &Option<ExprId>) -> String {
        part(label, self.values(id.as_slice()))
    }

    fn points(&self, points: &Points, is_fixed: bool) -> String {
        self.values(&points.points) + &flag("fixed", is_fixed)
    }

    fn object(&self, object: &Object) -> String {
        [
            object.name.text.clone(),
            join(&object.parameters, "", |one| format!(" {}={:?}", one.name.text, one.prompt)),
            flag("broken", object.broken),
            join(&object.members, "", |(member, _)| format!("\n  {}", self.member(member))),
        ]
        .concat()
    }

    fn declared(&self, declared: &Declared) -> String {
        match declared.length {
            Length::Single => declared.name.text.clone(),
            Length::Counted => format!("{}[]", declared.name.text),
            Length::Given(id) => format!("{}[{}]", declared.name.text, self.values(&[id])),
        }
    }

    fn form(&self, form: &Form) -> String {
        let spots = part("at", form.spots.as_ref().map(|points| self.points(points, false)));
        let look = flag("round", form.is_round) + &self.option("colour", &form.colour);
        self.points(&form.outline, form.is_fixed) + &self.option("tall", &form.tall) + &spots + &look
    }

    fn member(&self, member: &Member) -> String {
        use Member::*;
        match member {
            Tags(all) => format!("tags {}", names(all)),
            Blocks { points, is_fixed, condition, tall } => {
                let clauses = self.option("while", condition) + &self.option("tall", tall);
                format!("blocks {}{clauses}", self.points(points, *is_fixed))
            }
            Variable { declared, values, least, most } => {
                let range = self.option("least", least) + &self.option("most", most);
                format!("var {} {}{range}", self.declared(declared), self.values(values))
            }
            Sensor { name, points, is_fixed } => {
                format!("sensor {} {}", name.text, self.points(points, *is_fixed))
            }
            Line { points, thing } => {
                format!("line {}{}", self.points(points, false), self.option("for", thing))
            }
            Position { declared, points, orientations, is_fixed } => {
                let facing = part("facing", orientations.as_ref().map(|points| self.points(points, false)));
                format!("pos {} {}{facing}", self.declared(declared), self.points(points, *is_fixed))
            }
            Part { declared, form } => {
                let outline = form.as_ref().map(|form| self.form(form));
                format!("part {}{}", self.declared(declared), part("outline", outline))
            }
            Gesture { declared, seconds, target, shape, posture } => {
                let hand = self.option("at", target) + &part("hand", names(shape.as_slice()));
                let posture = part("posture", names(posture.as_slice()));
                format!(
                    "gesture {}{}{hand}{posture}",
                    self.declared(declared),
                    self.option("seconds", seconds)
                )
            }
            Command { declared, part, movement, seconds } => {
                let movement = match *movement {
                    Movement::Translate(id) => self.option("translate", &Some(id)),
                    Movement::Rotate { degrees, hinge, axis } => {
                        self.option("rotate", &Some(degrees))
                            + &self.option("about", &hinge)
                            + &self.option("axis", &axis)
                    }
                };
                let (name, part) = (self.declared(declared), self.values(&[*part]));
                format!("command {name} {part}{movement}{}", self.option("seconds", seconds))
            }
            Shape { name, file } => format!("shape {} {}", name.text, file.path),
            Use { template, arguments, prefix } => format!(
                "use {}({}){}",
                template.text,
                self.values(arguments),
                part("as", names(prefix.as_slice()))
            ),
            Passage { from, to, behavior, cost, condition } => {
                let (ends, call) = (self.values(&[*from, *to]), behavior_call(self.0, behavior));
                format!("passage {ends} {call}{}{}", self.option("cost", cost), self.option("if", condition))
            }
            Behavior(behavior) => {
                let parameters = join(&behavior.parameters, ", ", |(ty, name)| {
                    name.text.clone() + &part("type", names(ty.as_slice()))
                });
                let (name, broken) = (&behavior.name.text, flag("broken", behavior.broken));
                format!("behavior {name}({parameters}){broken} {}", self.block(&behavior.body))
            }
        }
    }

    fn block(&self, lines: &[Line]) -> String {
        format!("{{{}}}", join(lines, "; ", |line| self.command(&line.command)))
    }

    fn test(&self, test: &Test) -> String {
        let comparison = |&(operator, right): &(Operator, ExprId)| {
            format!(" {} {}", operator.symbol(), self.values(&[right]))
        };
        self.values(&[test.left]) + &join(test.comparison.as_slice(), "", comparison)
    }

    fn command(&self, command: &Command) -> String {
        use Command::*;
        let with = |name: &str, ids: &[ExprId], last: Option<ExprId>| {
            format!("{name}({})", self.values(&[ids, last.as_slice()].concat()))
        };
        match *command {
            Subroutine | DoAlways | Uninterrupted | Attach | Detach => format!("{command:?}"),
            CheckVar(test) => format!("CheckVar({})", self.test(&test)),
            WaitVar(test) => format!("WaitVar({})", self.test(&test)),
            Local(ref name, value) => format!("Local({}, {})", name.text, self.values(&[value])),
            SetVar(variable, value) => with("SetVar", &[variable, value], None),
            StepVar { variable, operator, amount } => with(&format!("{operator:?}"), &[variable], amount),
            ChangePos(position, point) => with("ChangePos", &[position, point], None),
            ChangeAllPos(positions, others) => with("ChangeAllPos", &[positions, others], None),
            GetNearestPos { variable, positions } => with("GetNearestPos", &[variable, positions], None),
            Show { parts, is_shown, is_all } => {
                with(if is_shown { "Show" } else { "Hide" }, &[], parts) + &flag("all", is_all)
            }
            ChangeCmdInterpIncrem { command, rate } => with("Rate", &[command], rate),
            DoBehavior(ref call) => format!("Do({})", behavior_call(self.0, call)),
            If { test, ref then, ref otherwise } => {
                format!("If({}) {} else {}", self.test(&test), self.block(then), self.block(otherwise))
            }
            While { test, ref body } => format!("While({}) {}", self.test(&test), self.block(body)),
            OnCancel(ref body) => format!("OnCancel {}", self.block(body)),
            Send { ref event, is_to_self } => format!("Send({}{})", event.text, flag("self", is_to_self)),
            Print(ref values) => with("Print", values, None),
            Release(ref things) => with("Release", things, None),
            Acquire(ref things) => with("Acquire", things, None),
            AcquireAny { variable, things } => with("AcquireAny", &[variable, things], None),
            GotoPos(position) => with("GotoPos", &[position], None),
            GotoLine(thing) => with("GotoLine", &[], thing),
            DoGesture { gesture, hand } => with("DoGesture", &[gesture, hand], None),
            MoveHand { target, hand } => with("MoveHand", &[target, hand], None),
            HandOver(part, hand) => with("HandOver", &[part, hand], None),
            TakeBack(part, hand) => with("TakeBack", &[part, hand], None),
            EmptyHand(hand) => with("EmptyHand", &[hand], None),
            DoCommand(command) => with("DoCommand", &[command], None),
            ChangeShape { shape, value, seconds } => with("ChangeShape", &[shape, value], seconds),
            Wait(seconds) => with("Wait", &[seconds], None),
            MoveTo { target, seconds } => with("MoveTo", &[target, seconds], None),
        }
    }
}
