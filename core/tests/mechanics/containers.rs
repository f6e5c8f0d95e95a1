//! Generic types, tuples, maps and sets are replicated, and sent in messages.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::time::Duration;

use graftwork::net::Game;
use graftwork::prelude::*;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls;

#[derive(Replicate, Clone, Debug, PartialEq)]
enum Slot<T, const N: usize> {
    Empty,
    Full([T; N]),
}

#[derive(Replicate, Clone, Debug, PartialEq)]
struct Eased<T> {
    #[replicate(step = 0.5, interpolate)]
    value: T,
    #[replicate(skip)]
    last: Option<T>,
}

#[derive(Component, Replicate, Clone, Debug, PartialEq)]
struct Ledger {
    pair: (u8, String, (bool, f32)),
    slots: VecDeque<Slot<i16, 2>>,
    eased: Box<Eased<Vec2>>,
    prices: HashMap<String, u32>,
    flags: HashSet<u16>,
    ranks: BTreeMap<i8, BTreeSet<char>>,
    threat: HashMap<Entity, Duration>,
}

#[derive(Component, Replicate, Clone, Debug, PartialEq)]
struct Stash<T: Clone>(Vec<T>);

graftwork::replicate!(Stash<u8>, Stash<String>);

#[derive(Message, Clone)]
#[message(net = to_client)]
struct Tally(HashMap<Entity, u8>);

#[derive(Component, Replicate, Clone)]
struct Numbered(u8);

#[derive(Component, Authoring, Clone)]
struct Checked(u32);

#[listener(side = Client)]
impl Checked {
    #[on]
    fn check(&mut self, tally: &Tally, cx: &mut Context) {
        self.0 += tally.0.iter().filter(|(entity, number)| cx.get::<Numbered>(**entity).unwrap().0 == **number).count()
            as u32;
    }
}

fn ledgers() -> Game {
    game::<Controls>(module_path!(), yard("", r#"(name: "clerk", components: { "Checked": 0 }),"#), |_| ())
}

fn ledger(rivals: &[Entity]) -> Ledger {
    Ledger {
        pair: (1, "two".to_owned(), (true, 0.3)),
        slots: [Slot::Empty, Slot::Full([-1, 2])].into(),
        eased: Box::new(Eased { value: Vec2::new(0.5, -2.0), last: None }),
        prices: (0..9).map(|it| (format!("item {it}"), it)).collect(),
        flags: (0..9).collect(),
        ranks: [(-1, ['a', 'é'].into()), (4, BTreeSet::new())].into(),
        threat: rivals.iter().copied().zip((1..).map(Duration::from_millis)).collect(),
    }
}

#[test]
fn they_arrive_equal_and_a_map_that_is_built_anew_costs_no_bytes_and_no_rollback() {
    let (mut lab, client, ann) = with_ann(&ledgers(), link());
    let rivals: Vec<_> = (0..5).map(|it| server(&mut lab).spawn(Numbered(it))).collect();
    server(&mut lab).insert(ann, (ledger(&rivals), Stash(vec![1_u8, 2]), Stash(vec!["x".to_owned()]))).unwrap();
    lab.run(90).unwrap();
    let copies: Vec<_> = rivals.iter().map(|&it| lab.on_client(client, it).unwrap()).collect();
    assert_eq!(seen(&lab, client, ann), Some(ledger(&copies)));
    assert_eq!(
        (seen(&lab, client, ann), seen(&lab, client, ann)),
        (Some(Stash(vec![1_u8, 2])), Some(Stash(vec!["x".to_owned()])))
    );
    let before = (bytes_for(&lab, client, "Ledger"), stats(&lab, client).rollbacks);
    for _ in 0..60 {
        server(&mut lab).insert(ann, ledger(&rivals)).unwrap();
        lab.run(1).unwrap();
    }
    assert_eq!((bytes_for(&lab, client, "Ledger"), stats(&lab, client).rollbacks), before);
}

#[test]
fn a_message_s_map_names_old_and_new_entities_rightly() {
    let (mut lab, client, _) = with_ann(&ledgers(), link());
    let mut tally = HashMap::new();
    for number in 0..12 {
        lab.run(u64::from(number < 6)).unwrap();
        tally.insert(server(&mut lab).spawn(Numbered(number)), number);
    }
    server(&mut lab).send(None, To::All, Tally(tally));
    lab.run(60).unwrap();
    assert_eq!(seen::<Checked>(&lab, client, named(lab.server(), "clerk")).unwrap().0, 12);
}

#[test]
fn a_generic_component_that_is_not_listed_is_one_error_that_says_how() {
    let (mut lab, _, ann) = with_ann(&ledgers(), link());
    server(&mut lab).insert(ann, Stash(vec![true])).unwrap();
    let errors: Vec<_> = (0..30).filter_map(|_| Some(lab.run(1).err()?.to_string())).collect();
    let name = "mechanics::containers::Stash<bool>";
    assert_eq!(errors, [format!("server: `{name}` is not replicated; list it with `graftwork::replicate!({name});`")]);
}
