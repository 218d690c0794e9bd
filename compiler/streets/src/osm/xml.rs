//! OpenStreetMap's XML, as its site, Overpass, Osmium and JOSM write it.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::{Degrees, Error, Extract, Member, Tags, add_tag};

/// A node, a way or a relation that has begun.
#[derive(Default)]
struct Element {
    id: i64,
    is_deleted: bool,
    position: Option<Degrees>,
    nodes: Vec<i64>,
    members: Vec<Member>,
    tags: Tags,
}

struct Attributes(Vec<(String, String)>);

impl Attributes {
    fn of(start: &BytesStart) -> Result<Attributes, quick_xml::Error> {
        let mut all = Vec::new();
        for attribute in start.attributes() {
            let attribute = attribute?;
            all.push((
                attribute.key.as_ref().to_string(),
                attribute.normalized_value(quick_xml::XmlVersion::default())?.into_owned(),
            ));
        }
        Ok(Attributes(all))
    }

    fn text(&self, key: &str) -> &str {
        self.0.iter().find(|it| it.0 == key).map_or("", |it| &it.1)
    }

    fn number<T: std::str::FromStr>(&self, key: &str) -> Option<T> {
        self.text(key).trim().parse().ok()
    }

    fn degrees(&self, east: &str, north: &str) -> Option<Degrees> {
        Some([self.number(east)?, self.number(north)?])
    }
}

pub fn read(text: &str) -> Result<Extract, Error> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut extract = Extract::default();
    let mut element = Element::default();
    let mut has_begun = false;
    let unreadable = |position: u64, why: &dyn std::fmt::Display| {
        let line = 1 + text.bytes().take(position as usize).filter(|&byte| byte == b'\n').count();
        Error::Unreadable(format!("is damaged in line {line}: {why}"))
    };
    loop {
        match reader.read_event().map_err(|why| unreadable(reader.error_position(), &why))? {
            Event::Start(start) => {
                let attributes =
                    Attributes::of(&start).map_err(|why| unreadable(reader.buffer_position(), &why))?;
                match start.name().as_ref() {
                    "osm" => has_begun = true,
                    _ if !has_begun => break,
                    "bounds" if element.id == 0 => {
                        let corners = attributes
                            .degrees("minlon", "minlat")
                            .zip(attributes.degrees("maxlon", "maxlat"));
                        // JOSM lists each area that it has fetched.
                        let all = corners.map(<[_; 2]>::from).into_iter().chain(extract.bounds);
                        extract.bounds = all.reduce(|[a, b], [c, d]| {
                            [[a[0].min(c[0]), a[1].min(c[1])], [b[0].max(d[0]), b[1].max(d[1])]]
                        });
                    }
                    "node" | "way" | "relation" => {
                        element = Element {
                            id: attributes.number("id").unwrap_or(0),
                            is_deleted: attributes.text("action") == "delete"
                                || attributes.text("visible") == "false",
                            position: attributes.degrees("lon", "lat"),
                            ..Element::default()
                        }
                    }
                    "tag" => add_tag(&mut element.tags, attributes.text("k"), attributes.text("v")),
                    "nd" => {
                        let Some(id) = attributes.number("ref") else { continue };
                        element.nodes.push(id);
                        // Overpass can put the positions here.
                        if let Some(position) = attributes.degrees("lon", "lat") {
                            extract.add_node(id, Some(position), Tags::new())?;
                        }
                    }
                    "member" => element.members.extend(attributes.number("ref").map(|id| Member {
                        id,
                        is_way: attributes.text("type") == "way",
                        role: attributes.text("role").into(),
                    })),
                    _ => {}
                }
            }
            Event::End(end) if end.name().as_ref() == "osm" => return Ok(extract),
            Event::End(end) if ["node", "way", "relation"].contains(&end.name().as_ref()) => {
                let Element { id, is_deleted, position, nodes, members, tags } = std::mem::take(&mut element);
                match end.name().as_ref() {
                    _ if is_deleted => {}
                    "node" => extract.add_node(id, position, tags)?,
                    "way" => extract.add_way(id, nodes, tags),
                    _ => extract.add_relation(id, members, tags),
                }
            }
            Event::Eof if has_begun => {
                return Err(Error::Unreadable("is cut short: it has no `</osm>`".into()));
            }
            Event::Eof => break,
            _ => {}
        }
    }
    Err(Error::Unreadable("is not a map from OpenStreetMap: it does not begin with `<osm>`".into()))
}
