//! Writes the tree of a `.vic` file.

use crowdc_grammar::Name;
use crowdc_grammar::expression::ExprId;
use crowdc_grammar::vic::tree::*;

use super::{behavior_call, bindings, call, expression, flag, join, names, part, skipped};

pub fn vic(module: &Module) -> String {
    join(&module.items, "", |item| Outline(module).item(item) + "\n")
        + skipped(&module.skipped_words).trim_start()
}

fn text(name: &Option<Name>) -> String {
    names(name.as_slice())
}

struct Outline<'a>(&'a Module);

impl Outline<'_> {
    fn value(&self, id: ExprId) -> String {
        expression(&self.0.expressions, id)
    }

    fn option(&self, label: &str, id: Option<ExprId>) -> String {
        part(label, id.map(|id| self.value(id)))
    }

    fn points(&self, points: &Points) -> String {
        join(&points.points, "", |&id| self.value(id))
    }

    fn shape(&self, shape: &Shape) -> String {
        match shape {
            Shape::Points(all) => self.points(all),
            Shape::File(file) => self.plan_file(file),
        }
    }

    fn plan_file(&self, file: &PlanFile) -> String {
        let filters =
            file.filters.iter().map(|it| format!(" where {} = {}", it.property.text, names(&it.values)));
        let thickness = file.thickness.map(|id| format!(" thickness {}", self.value(id)));
        [file.path.path.clone()].into_iter().chain(filters).chain(thickness).collect()
    }

    fn item(&self, item: &Item) -> String {
        match item {
            Item::Import(file) => format!("import {}", file.path),
            Item::Const { name, value } => format!("const {} {}", name.text, self.value(*value)),
            Item::Simulation { step, duration, seed, .. } => {
                let parts = [("step", step), ("duration", duration), ("seed", seed)];
                format!("simulation{}", join(&parts, "", |&(label, &id)| self.option(label, id)))
            }
            Item::Units { per_metre, .. } => format!("units {per_metre}"),
            Item::Mesh(mesh) => {
                let Placement { rotation, offset } = mesh.placement;
                let values = [mesh.slope, mesh.climb, mesh.headroom, rotation, offset];
                let values = values.map(|id| id.map_or("-".into(), |id| self.value(id))).join(" ");
                format!("{} {} {values}", if mesh.is_baked { "navmesh" } else { "mesh" }, mesh.path.path)
            }
            Item::Walkable(area, height) => {
                format!("walkable {}{}", self.shape(area), self.option("height", *height))
            }
            Item::Obstacle { shape, height, tall } => {
                format!(
                    "obstacle {}{}{}",
                    self.shape(shape),
                    self.option("height", *height),
                    self.option("tall", *tall)
                )
            }
            Item::Character(character) => self.character(character),
            Item::Streets(Streets { source: StreetSource::File(file), .. }) => {
                format!("streets {}", file.path)
            }
            Item::Streets(Streets { source: StreetSource::Grid { blocks, spacing }, layout, .. }) => {
                let [across, up, spacing] = [blocks[0], blocks[1], *spacing].map(|id| self.value(id));
                format!("grid {across} by {up} of {spacing}{}", self.road_layout(layout))
            }
            Item::Road(Road { name, is_rails, points, layout, tags }) => {
                let (kind, tags) = (if *is_rails { "rails" } else { "road" }, part("tags", names(tags)));
                format!("{kind} {} {}{}{tags}", name.text, self.points(points), self.road_layout(layout))
            }
            Item::Keep { is_left, .. } => format!("keep {}", if *is_left { "left" } else { "right" }),
            Item::Controls { control, points, radius } => {
                format!("{control:?} {}{}", self.points(points), self.option("radius", *radius))
            }
            Item::Stairs(stairs) => self.stairs(stairs),
            Item::Object(object) => self.object(object),
            Item::Scenario(machine) => format!("scenario {}", call(&self.0.expressions, machine)),
            Item::Place(place) => self.place(place),
            Item::Places(Places { file, height, each }) => {
                let height = height.map(|id| format!(" at {}", self.value(id))).unwrap_or_default();
                format!("places {}{height}, each a {}", self.plan_file(file), self.place(each))
            }
            Item::Group(group) => self.group(group),
            Item::Table { name, file } => format!("table {} {}", name.text, file.path),
            Item::For(Loop { variable, range: Range::Rows(table), .. }) => {
                format!("for {} in {}", variable.text, table.text)
            }
            Item::For(Loop { variable, range: Range::Numbers(first, last), .. }) => {
                format!("for {} in {}..{}", variable.text, self.value(*first), self.value(*last))
            }
            Item::End(_) => "end".into(),
            Item::Emotions(all) => format!("emotions {}", names(all)),
            Item::Deal(Share::All, given) => format!("deal All {}", self.given(given)),
            Item::Deal(Share::Group(group), given) => format!("deal {} {}", group.text, self.given(given)),
            Item::Deal(Share::Percentage(id), given) => {
                format!("deal {}% {}", self.value(*id), self.given(given))
            }
            Item::Sociology(is_on) => format!("sociology {is_on}"),
            Item::Event(Event { name, who, when }) => {
                let test =
                    |label, test: &Option<Test>| part(label, test.as_ref().map(|test| self.test(test)));
                format!("event {}{}{}", name.text, test("who", who), test("when", when))
            }
            Item::Reaction(Reaction { name, on, lines, broken }) => [
                format!("reaction {}", name.text),
                part("on", names(on)),
                join(lines, "", |(line, _)| format!(" [{}]", self.line(line))),
                flag("broken", *broken),
            ]
            .concat(),
        }
    }

    fn road_layout(&self, it: &RoadLayout) -> String {
        let values = [
            ("lanes", it.lanes),
            ("limit", it.limit),
            ("pavement", it.pavement),
            ("priority", it.priority),
            ("layer", it.layer),
        ];
        let flags = [
            (" cycle lanes", it.has_cycle_lanes),
            (" one way", it.is_one_way),
            (" no signals", it.has_no_signals),
        ];
        let flags: String = flags.iter().filter(|flag| flag.1).map(|flag| flag.0).collect();
        join(&values, "", |&(label, value)| self.option(label, value))
            + &flags
            + &part("only", names(&it.only))
    }

    fn character(&self, it: &Character) -> String {
        let pairs =
            |all: &[(Name, Name)]| join(all, ", ", |(ours, theirs)| format!("{}={}", ours.text, theirs.text));
        let walks = join(&it.walks, ", ", |(clip, speed)| clip.text.clone() + &self.option("at", *speed));
        let clauses = [
            ("plays", names(&it.plays)),
            ("stands", text(&it.stands)),
            ("walks", walks),
            ("clip", pairs(&it.clips)),
            ("bone", pairs(&it.bones)),
            ("hides", names(&it.hides)),
        ];
        let clauses = join(&clauses, "", |(label, value)| part(label, value.clone()));
        format!("character {} {}{}{clauses}", it.name.text, it.file.path, self.option("tall", it.tall))
    }

    fn place(&self, place: &Place) -> String {
        [
            format!("place {}", place.name.text),
            self.option("position", place.position),
            self.option("orientation", place.orientation),
            part("region", place.region.as_ref().map(|all| self.points(all))),
            part("tags", names(&place.tags)),
            part("individual", place.individual.map(|(is, _)| is.to_string())),
            part("action", place.action.as_ref().map(|action| self.keyframe(action))),
            part("line", place.line.as_ref().map(|all| self.points(all))),
            flag("broken", place.broken),
        ]
        .concat()
    }

    fn stairs(&self, stairs: &Stairs) -> String {
        [
            format!("stairs {}", stairs.name.text),
            self.option("from", stairs.from),
            self.option("to", stairs.to),
            self.option("width", stairs.width),
            self.option("factor", stairs.speed_factor),
            self.option("belt", stairs.belt),
            flag("broken", stairs.broken),
        ]
        .concat()
    }

    fn object(&self, object: &Object) -> String {
        [
            format!("object {}", object.name.text),
            part("of", text(&object.of)),
            self.option("position", object.position),
            self.option("orientation", object.orientation),
            part("tags", names(&object.tags)),
            bindings(&self.0.expressions, &object.with),
            flag("broken", object.broken),
        ]
        .concat()
    }

    fn interaction(&self, interaction: &Interaction) -> String {
        let behavior = interaction.behavior.as_ref().map(|call| behavior_call(&self.0.expressions, call));
        format!("Interact({}{})", interaction.object.text, part("behavior", behavior))
    }

    fn keyframe(&self, keyframe: &Keyframe) -> String {
        keyframe.name.text.clone() + &self.option("duration", keyframe.duration)
    }

    fn group(&self, group: &Group) -> String {
        [
            if group.is_crowd { "crowd".to_string() } else { format!("group {}", group.name.text) },
            self.option("size", group.size),
            self.option("groups", group.groups),
            part("in", text(&group.place)),
            part("at", group.at.as_ref().map(|all| self.points(all))),
            join(group.rate.as_slice(), "", |rate| {
                part("rate", self.value(rate.per_second))
                    + &flag("poisson", rate.poisson)
                    + &self.option("from", rate.from)
                    + &self.option("until", rate.until)
                    + &part("on", text(&rate.on))
                    + &flag("each", rate.reopens)
            }),
            self.option("parties", group.parties),
            self.option("speed", group.speed),
            self.option("radius", group.radius),
            self.option("headway", group.headway),
            self.option("spacing", group.spacing),
            part("runs", group.runs.as_ref().map(|machine| call(&self.0.expressions, machine))),
            part("of", text(&group.of)),
            bindings(&self.0.expressions, &group.with),
            self.option("domination", group.domination),
            join(&group.relationships, "", |(other, id)| {
                format!(" likes({})={}", other.text, self.value(*id))
            }),
            self.option("memory", group.memory),
            join(&group.traits, "", |given| format!(" [{}]", self.given(given))),
            flag("broken", group.broken),
        ]
        .concat()
    }

    fn given(&self, given: &Trait) -> String {
        match &given.kind {
            TraitKind::Emotion(name) => format!("emotion {}", name.text),
            TraitKind::Status(name) => format!("status {}", name.text),
            TraitKind::Leader(member) => format!("leader{}", self.option("member", *member)),
            TraitKind::Goals(goals) => join(goals, ", ", |(goal, _)| match goal {
                Goal::GoesToAny(tag) => format!("GoesToAny({})", tag.text),
                Goal::GoesTo(place) => format!("GoesTo({})", place.text),
                Goal::Applies(place) => format!("Applies({})", place.text),
                Goal::Interacts(interaction) => self.interaction(interaction),
                Goal::Waits(id) => format!("Waits({})", self.value(*id)),
                plain => format!("{plain:?}"),
            }),
            TraitKind::Behaviour(behaviour, is_on) => {
                let shown = match behaviour {
                    Behaviour::Following { target, temporary } => {
                        format!("Following({}){}", text(target), flag("temporary", *temporary))
                    }
                    Behaviour::Attraction { target, look_at } => {
                        format!("Attraction({}){}", text(target), part("look_at", text(look_at)))
                    }
                    Behaviour::Repulsion { target } => format!("Repulsion({})", text(target)),
                    Behaviour::Formation(Some(shape)) => format!("Formation({shape:?})"),
                    plain => format!("{plain:?}"),
                };
                shown + &flag("off", !is_on)
            }
        }
    }

    fn test(&self, test: &Test) -> String {
        match test {
            Test::Invalid => "?".to_string(),
            Test::All(all) => format!("({})", join(all, " & ", |test| self.test(test))),
            Test::Any(all) => format!("({})", join(all, " | ", |test| self.test(test))),
            Test::Not(test) => format!("!{}", self.test(test)),
            Test::AllGroups => "AllGroups".to_string(),
            Test::Group(name) => name.text.clone(),
            Test::Near { target, within } => {
                format!("Near({}{})", target.text, self.option("within", *within))
            }
            Test::Status(name) => format!("Status({})", name.text),
            Test::Emotion(name) => format!("Emotion({})", name.text),
            Test::Remembers(name) => format!("Remembers({})", name.text),
            Test::Time(id) => format!("Time({})", self.value(*id)),
            Test::Every(id) => format!("Every({})", self.value(*id)),
            Test::Random(id) => format!("Random({})", self.value(*id)),
            Test::Condition(id) => format!("{{{}}}", self.value(*id)),
            Test::EventMatched(name) => format!("Event({})", name.text),
            Test::InteractionMatched(name) => format!("Interaction({})", name.text),
            Test::ReactionMatched(name) => format!("Reaction({})", name.text),
        }
    }

    fn line(&self, line: &Line) -> String {
        match line {
            Line::GoToAny(tag) => format!("GoToAny({})", tag.text),
            Line::GoTo(place) => format!("GoTo({})", place.text),
            Line::Leave => "Leave".to_string(),
            Line::Attach(object) => format!("Attach({})", object.text),
            Line::Detach => "Detach".to_string(),
            Line::Interact(interaction) => self.interaction(interaction),
            Line::Keyframe(keyframe) => format!("Keyframe({})", self.keyframe(keyframe)),
            Line::Posture(name) => format!("Posture({})", name.text),
            Line::Activate(event) => format!("Activate({})", event.text),
            Line::Change(given) => self.given(given),
        }
    }
}
