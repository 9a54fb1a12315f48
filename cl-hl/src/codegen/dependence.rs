//! What each statement depends on, by its data and by whether it is reached. One graph answers three
//! questions: whether all items of a group reach each barrier, which statements decide that, and which
//! loads decide an address.

use super::builder::Function;
use super::ir::{Action, Expression, GroupOperation, Label, Loop, Origin, Query, Rounds};
use super::ir::{Place, Statement};
use super::types::{Space, Type};
use crate::error::{Error, Result};
use std::collections::VecDeque;

/// For each statement, by its number.
pub(super) struct Findings {
    /// It is a barrier or decides whether one is reached, so it does the same in all items of a group.
    pub is_shared: Vec<bool>,
    /// Another item may change what it loads, and a second load would not have been checked.
    pub must_load_once: Vec<bool>,
}

/// A statement, a variable, or the reaching of some point.
#[derive(Default)]
struct Node {
    data: Vec<usize>,
    control: Vec<usize>,
    /// Why it differs between the items of a group.
    differs: Option<&'static str>,
    origin: Option<Origin>,
    is_exit: bool,
}

struct Graph<'a> {
    function: &'a Function,
    /// The statements by their numbers, then the variables, then the rest.
    nodes: Vec<Node>,
    /// The statement that gives each value.
    givers: Vec<Option<usize>>,
    /// The node of all private memory that a chosen reference may lead into.
    chosen: usize,
    barriers: Vec<(usize, Origin)>,
    addresses: Vec<usize>,
    /// The loads from memory that other items may write, and whether they can hold an integer.
    racing: Vec<(usize, bool)>,
}

/// The exits that leave some statements, each with its node.
type Exits = Vec<(Label, usize)>;

pub(super) fn analyse(function: &Function) -> Result<Findings> {
    let mut graph = Graph {
        function,
        nodes: Vec::from_iter((0..function.statements).map(|_| Node::default())),
        givers: vec![None; function.values.len()],
        chosen: function.statements + function.variables.len(),
        barriers: Vec::new(),
        addresses: Vec::new(),
        racing: Vec::new(),
    };
    for variable in &function.variables {
        let differs = variable.has_escaped.then_some(CHOSEN);
        let data = Vec::from_iter(differs.map(|_| graph.chosen));
        graph.nodes.push(Node { data, differs, ..Node::default() });
    }
    graph
        .nodes
        .push(Node { data: (function.statements..graph.chosen).collect(), ..Node::default() });
    let start = graph.point(Vec::new());
    graph.walk(&function.body, start);

    let mut reached_from = vec![None; graph.nodes.len()];
    for &(barrier, origin) in &graph.barriers {
        let found = graph.spread(&[barrier], true, &mut reached_from);
        let differs = |&node: &usize| graph.nodes[node].differs.is_some();
        if let Some(cause) = found.into_iter().find(differs) {
            return Err(graph.divergence(origin, cause, &reached_from));
        }
    }
    let mut must_load_once = vec![false; function.statements];
    // A compiler learns nothing about an index from a condition on floats.
    for with_control in [false, true] {
        let mut seen = vec![None; graph.nodes.len()];
        graph.spread(&graph.addresses, with_control, &mut seen);
        for &(load, has_integers) in &graph.racing {
            must_load_once[load] |= seen[load].is_some() && (has_integers || !with_control);
        }
    }
    let is_shared = reached_from[..function.statements].iter().map(Option::is_some).collect();
    Ok(Findings { is_shared, must_load_once })
}

const CHOSEN: &str = "a reference that is chosen while the kernel runs";

impl Graph<'_> {
    fn point(&mut self, control: Vec<usize>) -> usize {
        self.nodes.push(Node { control, ..Node::default() });
        self.nodes.len() - 1
    }

    fn walk(&mut self, body: &[Statement], mut reach: usize) -> Exits {
        let mut all = Exits::new();
        for statement in body {
            let exits = self.statement(statement, reach);
            if !exits.is_empty() {
                reach = self.point(exits.iter().map(|it| it.1).chain([reach]).collect());
                all.extend(exits);
            }
        }
        all
    }

    fn statement(&mut self, &Statement { number, ref action }: &Statement, reach: usize) -> Exits {
        let mut operands = action.operands();
        if let Action::Let(_, Expression::Group(..)) = action {
            // The result is the same for all, whatever each puts in.
            operands.remove(0);
        }
        self.nodes[number].control.push(reach);
        self.nodes[number].data.extend(operands.iter().filter_map(|it| self.givers[it.0]));
        self.addresses.extend(action.addresses().iter().filter_map(|it| self.givers[it.0]));
        let [read, written] = action.accesses();
        read.inspect(|place| self.read(number, place));
        match written.map(|it| (it.region.variable, it.region.space)) {
            Some((Some(it), _)) => self.nodes[self.function.statements + it.0].data.push(number),
            Some((None, Space::Private)) => self.nodes[self.chosen].data.push(number),
            _ => {}
        }
        match action {
            Action::Let(value, it) => self.givers[value.0] = Some(self.expression(number, it)),
            Action::Check { proof, .. } => self.givers[proof.0] = Some(number),
            Action::Barrier(origin) => self.barriers.push((number, *origin)),
            &Action::Exit(label, origin) => {
                (self.nodes[number].origin, self.nodes[number].is_exit) = (Some(origin), true);
                return vec![(label, number)];
            }
            Action::If(_, yes, no, origin) => {
                self.nodes[number].origin = Some(*origin);
                return [self.walk(yes, number), self.walk(no, number)].concat();
            }
            Action::Block(label, body) => {
                let mut exits = self.walk(body, number);
                exits.retain(|it| it.0 != *label);
                return exits;
            }
            Action::Loop(Loop { exit, next, rounds, body, origin }) => {
                self.nodes[number].origin = Some(*origin);
                if let Rounds::Counted { index, .. } = rounds {
                    self.givers[index.0] = Some(number);
                }
                let mut exits = self.walk(body, number);
                exits.retain(|it| it.0 != *next);
                self.nodes[number].control.extend(exits.iter().map(|it| it.1));
                exits.retain(|it| it.0 != *exit);
                return exits;
            }
            _ => {}
        }
        Exits::new()
    }

    fn read(&mut self, number: usize, place: &Place) {
        match (place.region.space, place.region.variable) {
            (Space::Global | Space::Local, _) => {
                self.nodes[number].differs = Some("memory that the kernel can write");
                let is_integer = |it: &_| Type::number(it).is_some_and(|it| it.scalar.is_integer());
                self.racing.push((number, place.ty.contains(&is_integer)));
            }
            (_, Some(variable)) => {
                self.nodes[number].data.push(self.function.statements + variable.0);
            }
            (Space::ReadOnly, None) => {}
            (_, None) => {
                self.nodes[number].differs = Some(CHOSEN);
                self.nodes[number].data.push(self.chosen);
            }
        }
    }

    /// Returns the node of its value.
    fn expression(&mut self, number: usize, expression: &Expression) -> usize {
        let mut value = number;
        if let Expression::Group(operation, _, origin) = expression {
            self.barriers.push((number, *origin));
            if *operation == GroupOperation::ExclusiveScan {
                // Reaching the scan is one thing, and its result another.
                value = self.point(vec![number]);
            }
        }
        self.nodes[value].differs = match expression {
            Expression::Query(Query::GlobalId, _) => Some("`global_id`"),
            Expression::Query(Query::LocalId, _) => Some("`local_id`"),
            Expression::Atomic(..) => Some("an atomic"),
            Expression::Group(GroupOperation::ExclusiveScan, ..) => Some("a scan"),
            _ => return value,
        };
        value
    }

    /// Notes for each node that `roots` depend on where it was reached from, and returns the new ones.
    fn spread(
        &self,
        roots: &[usize],
        with_control: bool,
        from: &mut [Option<usize>],
    ) -> Vec<usize> {
        let (mut found, mut open) =
            (Vec::new(), VecDeque::from_iter(roots.iter().map(|&it| (it, it))));
        while let Some((node, user)) = open.pop_front() {
            if from[node].is_none() {
                from[node] = Some(user);
                found.push(node);
                let Node { data, control, .. } = &self.nodes[node];
                let control = control.iter().filter(|_| with_control);
                open.extend(data.iter().chain(control).map(|&it| (it, node)));
            }
        }
        found
    }

    fn divergence(&self, Origin(name, at): Origin, cause: usize, from: &[Option<usize>]) -> Error {
        let user = |&node: &usize| from[node].filter(|&user| user != node);
        let path =
            Vec::from_iter(std::iter::successors(Some(cause), user).map(|it| &self.nodes[it]));
        let why = path[0].differs.unwrap_or_default();
        let decision = path.iter().position(|it| it.origin.is_some()).map(|first| {
            // A `return` says more than the `if` around it.
            let mut around = path[first..].iter().take_while(|it| it.origin.is_some());
            *around.find(|it| it.is_exit).unwrap_or(&path[first])
        });
        let name = if name == "barrier" { name.to_owned() } else { format!("`{name}`") };
        match decision.and_then(|it| it.origin) {
            Some(Origin(word, place)) => {
                let file = if place.file == at.file { "" } else { &format!(" of {}", place.file) };
                let line = place.line;
                error!(
                    Build,
                    "{at}: not every work item of a group reaches this {name}: the `{word}` at line {line}{file} depends on {why}"
                )
            }
            None => error!(
                Build,
                "{at}: all work items of a group must name the same item in this {name}, but that depends on {why}"
            ),
        }
    }
}
