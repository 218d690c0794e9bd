//! Tells a plan's format by its first bytes.

use std::path::Path;

use super::Fault;

#[derive(Copy, Clone, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Wkt,
    GeoJson,
    Dxf,
}

const FROM_CAD: &str = "save it as DXF in a CAD program, or convert it with the ODA File Converter";
const FROM_BIM: &str = "export the floor plan as DXF";
const FROM_GIS: &str = "convert it to GeoJSON, as with `ogr2ogr plan.geojson FILE`, or in QGIS";
const FROM_PICTURE: &str = "ask for the drawing as DXF, or trace it in a CAD program or in QGIS";
const FROM_ARCHIVE: &str = "unpack it, and name the DXF, GeoJSON or WKT file in it";

/// How a file begins, what it then is, and how to make a plan of it.
const SIGNATURES: &[(&[u8], &str, &str)] = &[
    (b"AC10", "a DWG drawing", FROM_CAD),
    (b"AutoCAD DXB", "a DXB drawing", FROM_CAD),
    (b"(DWF V", "a DWF drawing", FROM_CAD),
    (b"\xD0\xCF\x11\xE0", "a Revit, MicroStation or Office document", FROM_BIM),
    (b"ISO-10303-21", "an IFC or STEP model", FROM_BIM),
    (b"3D Geometry File Format", "a Rhino model", FROM_BIM),
    (b"\xFF\xFE\xFF\x0ES\0k\0", "a SketchUp model", FROM_BIM),
    (b"\0\0\x27\x0A", "a shapefile", FROM_GIS),
    (b"SQLite format 3", "a GeoPackage or another SQLite database", FROM_GIS),
    (b"fgb\x03", "a FlatGeobuf file", FROM_GIS),
    (b"PAR1", "a Parquet file", FROM_GIS),
    (b"%PDF", "a PDF document", FROM_PICTURE),
    (b"%!PS", "a PostScript picture", FROM_PICTURE),
    (b"\x89PNG", "a PNG picture", FROM_PICTURE),
    (b"\xFF\xD8\xFF", "a JPEG picture", FROM_PICTURE),
    (b"II*\0", "a TIFF picture", FROM_PICTURE),
    (b"MM\0*", "a TIFF picture", FROM_PICTURE),
    (b"PK\x03\x04", "a zip archive", FROM_ARCHIVE),
    (b"\x1F\x8B", "a gzip archive", FROM_ARCHIVE),
    (b"7z\xBC\xAF", "a 7z archive", FROM_ARCHIVE),
    (b"Rar!", "a RAR archive", FROM_ARCHIVE),
    (b"version https://git-lfs", "a Git LFS pointer", "fetch the file itself with `git lfs pull`"),
];

/// What the start of a file of XML or JSON holds, in lower case.
const MARKUP: &[(char, &str, &str, &str)] = &[
    ('<', "<html", "a web page", "download the file itself, and not the page that shows it"),
    ('<', "<svg", "an SVG picture", "save it as DXF, as Inkscape can"),
    ('<', "<kml", "a KML file", FROM_GIS),
    ('<', "<osm", "an OpenStreetMap file", FROM_GIS),
    ('<', "opengis.net/gml", "a GML file", FROM_GIS),
    ('<', "<?xml", "an XML file", "export the plan as DXF, GeoJSON or WKT"),
    ('{', "\"type\":\"topology\"", "a TopoJSON file", FROM_GIS),
    ('{', "\"geometrytype\":\"esrigeometry", "an Esri JSON file", FROM_GIS),
];

const BINARY_DXF: &[u8] = b"AutoCAD Binary DXF\r\n\x1A\0";

impl Format {
    /// Fails for a format that is known, but not read. The name's ending counts only where the bytes do not tell.
    pub fn of(path: &Path, bytes: &[u8]) -> Result<Format, Fault> {
        let (start, ..) = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(4096)]);
        let words: Vec<_> = start.split_whitespace().collect();
        let joined = words.concat().to_lowercase();
        let signed = SIGNATURES.iter().copied().find(|(signature, ..)| bytes.starts_with(signature));
        let marked =
            MARKUP.iter().find(|(first, mark, ..)| joined.starts_with(*first) && joined.contains(mark));
        if let Some((what, help)) = signed.map(|it| (it.1, it.2)).or(marked.map(|it| (it.2, it.3))) {
            return Err(Fault::new(
                "bad-plan",
                format!("is {what}, and a plan is DXF, GeoJSON or WKT"),
                help,
            ));
        }
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        Ok(match () {
            _ if joined.starts_with('{') => Format::GeoJson,
            _ if bytes.starts_with(BINARY_DXF) || words.starts_with(&["0", "SECTION"]) => Format::Dxf,
            _ if ending == "dxf" => Format::Dxf,
            _ if ending == "geojson" => Format::GeoJson,
            _ => Format::Wkt,
        })
    }
}
