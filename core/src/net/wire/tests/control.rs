use std::time::Duration;

use crate::net::wire::control::{Manifest, check_name, printable};

fn manifest(types: &[(&str, u64)]) -> Manifest {
    Manifest::new(
        "game",
        Duration::from_millis(10),
        types.iter().map(|&(name, layout)| (name.to_owned(), layout)).collect(),
        vec![0],
    )
}

#[test]
fn an_objection_names_the_first_type_that_differs() {
    let server = manifest(&[("A", 1), ("C", 1), ("E", 1)]);
    let objection = |types| server.objection(&manifest(types));
    assert_eq!(objection(&[("A", 1), ("C", 1), ("E", 1)]), None);
    assert_eq!(objection(&[("A", 1), ("C", 2), ("E", 2)]).unwrap(), "other version: the fields of `C` differ");
    assert_eq!(objection(&[("A", 1), ("E", 1)]).unwrap(), "other version: the client lacks `C`");
    assert_eq!(objection(&[("A", 1), ("B", 1), ("C", 1)]).unwrap(), "other version: the server lacks `B`");
    assert_eq!(objection(&[("A", 1), ("C", 1), ("E", 1), ("F", 1)]).unwrap(), "other version: the server lacks `F`");
}

#[test]
fn names_may_be_any_short_line_of_text() {
    for name in ["Zoë", "名前", "a \"b\" <c>", &"é".repeat(32)] {
        assert_eq!(check_name(name), Ok(()));
    }
    for name in ["", "  ", "a\nb", "\u{1b}[2J", "a\u{202e}b", &"a".repeat(33)] {
        assert!(check_name(name).is_err(), "{name:?}");
    }
    assert_eq!(printable("a\r\nb"), "a\u{fffd}\u{fffd}b");
}

#[test]
fn a_compressed_message_holds_2_mib_at_most() {
    use crate::net::wire::control::{ToClient, decode_from_server, encode};
    let compressed = |bytes| {
        let encoded = encode(&ToClient::Refused { reason: " ".repeat(bytes) });
        miniz_oxide::deflate::compress_to_vec_zlib(&encoded, 1)
    };
    let (fitting, bomb) = (compressed((2 << 20) - 100), compressed(16 << 20));
    let taken = crate::memory::within_mib(8, || [fitting, bomb].map(|it| decode_from_server(&it).is_some()));
    assert_eq!(taken, [true, false]);
}
