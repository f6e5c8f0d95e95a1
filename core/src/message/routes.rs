//! Which handlers one message reaches in each table: worked out once, and extended as tables are made.

use super::kind::MessageKind;
use super::listener::{Handler, handlers_of};
use super::subscriptions::Subscriptions;
use crate::ecs::{Predicted, Side, World};
use crate::registry::ComponentType;

/// One handler, for the instances of one concrete type.
#[derive(Clone, Copy)]
pub(super) struct Route {
    pub handler: &'static Handler,
    pub ty: &'static ComponentType,
    /// The table whose entities it is for; `None` for a sparse type.
    pub table: Option<usize>,
    /// Whether each entity has to be asked if it is subscribed.
    pub is_checked: bool,
    /// Whether the world's guard has to be asked too.
    pub is_guarded: bool,
    /// Whether the call is the same for every concrete type, so that one batch may span tables.
    is_uniform: bool,
    order: i32,
    /// The handler's position among the handlers of `ty`.
    rank: usize,
}

#[derive(Default)]
pub(super) struct Routes {
    /// The version of the world's layout that these routes were computed for.
    version: Option<u64>,
    sparse_types: usize,
    sparse: Vec<Route>,
    /// The routes of a directed message, by table and in running order. Each list has the sparse routes too.
    pub by_table: Vec<Vec<Route>>,
    /// By table, the handler that is the message's only receiver and needs no check, if there is one.
    pub sole: Vec<Option<&'static Handler>>,
    /// The routes of a broadcast, in running order.
    pub all: Vec<Route>,
}

impl Routes {
    #[inline]
    pub fn refresh(&mut self, world: &World, kind: &MessageKind, variant: usize) {
        if self.version != Some(world.layout_version()) {
            self.update(world, kind, variant);
        }
    }

    #[cold]
    fn update(&mut self, world: &World, kind: &MessageKind, variant: usize) {
        let (sparse_types, is_guarded) = (world.sparse_types().count(), world.is_guarded(kind));
        let routes = |ty, table| routes(ty, table, kind, variant).map(move |route| Route { is_guarded, ..route });
        if self.sparse_types != sparse_types {
            let sparse: Vec<_> = world.sparse_types().flat_map(|ty| routes(ty, None)).collect();
            *self = Self { sparse_types, all: sparse.clone(), sparse, ..Self::default() };
        }
        for table in self.by_table.len()..world.table_count() {
            let has = |wanted| world.table_types(table).any(|ty| ty == wanted);
            let (is_predicted, is_checked) =
                (has(ComponentType::of::<Predicted>()), has(ComponentType::of::<Subscriptions>()));
            let mut own: Vec<_> = (world.table_types(table).flat_map(|ty| routes(ty, Some(table))))
                .filter(|route| {
                    route.handler.runs_on(world.side(), is_predicted) && (is_checked || !route.handler.is_manual)
                })
                .map(|route| {
                    // On a client these must not run again in a replay, so the dispatcher checks each call.
                    let runs_once = world.side() == Side::Client && (route.handler.is_effect || !is_predicted);
                    Route { is_checked: is_checked || runs_once || is_guarded, ..route }
                })
                .collect();
            self.all.extend(&own);
            own.extend(&self.sparse);
            sort(&mut own);
            self.sole.push(match own[..] {
                [only] if !only.is_checked && only.is_uniform => Some(only.handler),
                _ => None,
            });
            self.by_table.push(own);
        }
        sort(&mut self.all);
        self.version = Some(world.layout_version());
    }
}

fn routes(
    ty: &'static ComponentType,
    table: Option<usize>,
    kind: &MessageKind,
    variant: usize,
) -> impl Iterator<Item = Route> {
    handlers_of(ty, kind, variant).into_iter().enumerate().map(move |(rank, (listener, handler))| {
        let is_uniform = listener.pool.is_some_and(|pool| !pool().is_multiple());
        Route { handler, ty, table, is_checked: true, is_guarded: false, is_uniform, order: listener.order, rank }
    })
}

fn sort(routes: &mut [Route]) {
    routes.sort_by_key(|route| (route.order, route.ty.order(), route.rank));
}
