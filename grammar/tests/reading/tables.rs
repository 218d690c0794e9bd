//! Tables of data, as people save them.

use crowdc_grammar::table::{self, Table, Value};

use crate::{read, show};

/// A line for each column: its name, and its cells.
fn outline(table: &Option<Table>) -> String {
    let cell = |cell: &table::Cell| match cell.value {
        Value::Integer(number) => number.to_string(),
        Value::Float(number) => format!("{number:?}"),
        Value::Boolean(truth) => truth.to_string(),
        Value::Text => cell.name().map_or(format!("{:?}", cell.text), |name| name.to_lowercase()),
        other => format!("{other:?}"),
    };
    let columns = table.iter().flat_map(|table| &table.columns).filter(|column| !column.name.text.is_empty());
    let line = |column: &table::Column| {
        format!("{}: {}\n", column.name.text, column.cells.iter().map(cell).collect::<Vec<_>>().join(" "))
    };
    columns.map(line).collect()
}

fn columns(text: &str) -> String {
    let (table, errors) = read(table::parse, text);
    assert_eq!(errors, [], "{text}");
    outline(&table)
}

#[test]
fn each_way_of_saving_gives_the_same_table() {
    let expected = "from_gate: north_gate south\nat: 27000 69315\nrate: 0.5 1200.0\n";
    for text in [
        "from_gate,at,rate\nnorth_gate,7:30,0.5\nsouth,19:15:15,1200",
        "From gate;At;Rate (1/s)\nNorth gate;07:30:00;0,5\nSOUTH;19:15:15;1.200\n;;\n",
        "Demand, morning, 2027\n\nfrom-gate\tat\trate\n\nnorth-gate\t7:30 AM\t.5\nsouth\t7:15:15 pm\t1,200\n",
        "Demand,,\nYear,2027,\n,,\nfrom_gate,at,rate\n\"north gate\",\"7:30\",\"0,5\"\nsouth,19:15:15,1 200\n",
        "sep=;\n# Weekdays\n from_gate ; at ; rate ;\n north_gate ; 7:30 ; 5e-1 ;\n south ; 19:15:15 ; 1200 ;\n",
        ",from_gate,at,rate\n,north_gate, \"7:30\",0.50\n,south,19:15:15,+1200.\n",
        "from_gate | at | rate\n--- | --- | ---\nnorth_gate | 7:30 | 0.5\nsouth | 19:15:15 | 1'200\n",
    ] {
        assert_eq!(columns(text), expected, "{text}");
    }
}

#[test]
fn a_table_may_have_one_column_no_numbers_or_no_rows() {
    assert_eq!(columns("rate\n0,5\n1,5\n"), "rate: 0.5 1.5\n");
    assert_eq!(columns("Rates\n\nrate\n1\n"), "rate: 1\n");
    assert_eq!(columns("Doors, by wing\n\nname,wing\na,east\nb,west\n"), "name: a b\nwing: east west\n");
    assert_eq!(columns("name,people\n"), "name: \npeople: \n");
}

#[test]
fn what_could_mean_two_things_is_not_guessed() {
    assert_eq!(columns("a;b\n1,200;1.200\n"), "a: Ambiguous\nb: Ambiguous\n");
    assert_eq!(columns("a,b\n\"1,200\",1.200\n"), "a: Ambiguous\nb: 1.2\n");
    assert_eq!(columns("a;b;c\n0,5;0.5;1,200\n"), "a: 0.5\nb: 0.5\nc: Ambiguous\n");
    assert_eq!(
        columns("a,b,c,d\n7:75,48:00,25:10,0:00:01.5\n"),
        "a: BadTime\nb: BadTime\nc: 90600\nd: 1.5\n"
    );
    assert_eq!(columns("a,b,c,d\n1,TRUE,12 m,\n"), "a: 1\nb: true\nc: \"12 m\"\nd: Empty\n");
}

#[test]
fn a_cells_span_is_its_text() {
    let text = "a;b;c\n\"x\"\"y\";  é ;\"two\nlines\"\n;1;\n";
    let table = read(table::parse, text).0.unwrap();
    let spans = table.columns.iter().flat_map(|column| &column.cells).map(|cell| cell.span);
    let written: Vec<_> = spans.map(|span| &text[span.start as usize..span.end as usize]).collect();
    assert_eq!(written, ["x\"\"y", "", "é", "1", "two\nlines", ""]);
}

#[test]
fn mistakes() {
    let texts = ["", "1,2\n3,4", "name,rate\nnorth,0,5\nsouth,1", "name,rate\nwest,1\n\"north,0.5\nsouth,1"];
    insta::assert_snapshot!(show(table::parse, outline, &texts));
}

#[test]
fn no_text_makes_it_panic() {
    let pieces = [
        "a", "é", "1", "1,200", "7:30", ",", ";", "\t", "\"", "\"\"", " ", "\n", "\n\n", "-", ".", "(", "# ",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let text: String = (0..random.usize(..30)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let (table, errors) = read(table::parse, &text);
        assert_eq!(table.is_some(), errors.is_empty(), "{text:?}");
        let cells = table.iter().flat_map(|table| &table.columns).flat_map(|column| &column.cells);
        for span in cells.map(|cell| cell.span).chain(errors.iter().map(|error| error.span)) {
            assert!(text.get(span.start as usize..span.end as usize).is_some(), "{text:?}");
        }
    }
}
