//! OpenStreetMap's binary format.

use osmpbf::{BlobDecode, BlobReader, Element, RelMemberType};

use super::{Error, Extract, Member, Tags, add_tag};

pub fn read(bytes: &[u8]) -> Result<Extract, Error> {
    let damaged = |why: osmpbf::Error| Error::Unreadable(format!("is damaged or cut short ({why})"));
    let mut extract = Extract::default();
    for blob in BlobReader::new(bytes) {
        match blob.map_err(damaged)?.decode().map_err(damaged)? {
            BlobDecode::OsmHeader(header) => {
                extract.bounds = header.bbox().map(|it| [[it.left, it.bottom], [it.right, it.top]]);
            }
            BlobDecode::OsmData(block) => {
                block.elements().try_for_each(|element| add(&mut extract, element))?
            }
            BlobDecode::Unknown(_) => {}
        }
    }
    Ok(extract)
}

fn add(extract: &mut Extract, element: Element) -> Result<(), Error> {
    // The same division as in reading the decimals of XML, so that both give the same bits.
    let degrees = |east: i64, north: i64| Some([east, north].map(|billionths| billionths as f64 / 1e9));
    match element {
        Element::Node(node) => {
            extract.add_node(node.id(), degrees(node.nano_lon(), node.nano_lat()), tags_of(node.tags()))?
        }
        Element::DenseNode(node) => {
            extract.add_node(node.id(), degrees(node.nano_lon(), node.nano_lat()), tags_of(node.tags()))?
        }
        Element::Way(way) => extract.add_way(way.id(), way.refs().collect(), tags_of(way.tags())),
        Element::Relation(relation) => {
            let members = relation.members().map(|it| Member {
                id: it.member_id,
                is_way: it.member_type == RelMemberType::Way,
                role: it.role().unwrap_or_default().into(),
            });
            extract.add_relation(relation.id(), members.collect(), tags_of(relation.tags()));
        }
    }
    Ok(())
}

fn tags_of<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> Tags {
    let mut tags = Tags::new();
    pairs.for_each(|(key, value)| add_tag(&mut tags, key, value));
    tags
}
