//! A project of any length in all three languages: market halls on a grid, each with people and stalls of its own.

/// Each file's name and text. An `@` stands for the hall's number.
const HALL: [(&str, &str); 3] = [
    ("market_@.vic", include_str!("../scenes/district/market.vic")),
    ("people_@.hpts", include_str!("../scenes/district/people.hpts")),
    ("stall_@.sobj", include_str!("../scenes/district/stall.sobj")),
];
/// From one hall to the next, in metres.
const PLOT: [usize; 2] = [34, 24];

/// The names and texts of files with about that many lines together. The first imports the others, and they import
/// `std/walking.hpts`. `check` finds nothing in them.
pub fn project(lines: usize) -> Vec<(String, String)> {
    let each = 1 + HALL.iter().map(|(_, text)| text.lines().count()).sum::<usize>();
    let halls = ((lines + each / 2) / each).max(1);
    let imports = (0..halls).map(|hall| format!("IMPORT \"market_{hall}.vic\"\n")).collect();
    let mut files = vec![("town.vic".to_string(), imports)];
    for hall in 0..halls {
        let corner = [hall % halls.isqrt() * PLOT[0], hall / halls.isqrt() * PLOT[1]];
        files.extend(HALL.map(|(name, text)| {
            let text = if name.ends_with(".vic") { shifted(text, corner) } else { text.into() };
            (name.replace('@', &hall.to_string()), text.replace('@', &hall.to_string()))
        }));
    }
    files
}

/// Turns each `[x y]` into a point that far from the corner.
fn shifted(text: &str, corner: [usize; 2]) -> String {
    let point = |inside: &str| {
        let parts = inside.split(' ').zip(corner);
        let parts = parts.map(|(part, shift)| part.parse::<usize>().expect("a whole number") + shift);
        format!("({})", parts.map(|part| part.to_string()).collect::<Vec<_>>().join(" "))
    };
    let pieces = text.split(['[', ']']).enumerate();
    pieces.map(|(index, piece)| if index % 2 == 0 { piece.into() } else { point(piece) }).collect()
}
