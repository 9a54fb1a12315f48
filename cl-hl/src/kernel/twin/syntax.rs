//! A function as the macro has read it: plain constant data, without types.

/// The place of a fact in the twin's list.
pub type Fact = usize;
/// Counts a function's loops and labelled blocks.
pub type Target = usize;

type Inner = &'static Expr;
type List = &'static [Expr];

pub struct Syntax {
    pub name: &'static str,
    pub file: &'static str,
    pub has_type_parameters: bool,
    pub is_unsafe: bool,
    /// Each with its type.
    pub parameters: &'static [(Pattern, Fact)],
    pub result: Fact,
    pub body: Expr,
}

/// With its line and column.
pub struct Expr(pub u32, pub u32, pub Node);

pub enum Node {
    Literal(Literal),
    /// A variable or a constant, and what the user calls it.
    Name(Fact, &'static str),
    Negate(Inner),
    Not(Inner),
    Binary(Operator, Inner, Inner),
    /// `&&` if it is true, and otherwise `||`.
    Lazy(bool, Inner, Inner),
    Assign(Inner, Inner),
    /// The `_` on the left of an assignment.
    Discard,
    Update(Operator, Inner, Inner),
    Cast(Inner, Fact),
    /// `&mut` if it is true.
    Borrow(bool, Inner),
    Deref(Inner),
    Field(Inner, &'static str),
    Index(Inner, Inner),
    /// It includes its end if that is true.
    Range(Option<Inner>, Option<Inner>, bool),
    Tuple(List),
    Array(Fact, List),
    Repeat(Fact, Inner),
    Struct(Fact, &'static [(&'static str, Expr)], Option<Inner>),
    Block(Option<Target>, &'static [Statement], Option<Inner>),
    If(Inner, Inner, Option<Inner>),
    Match(Inner, &'static [Arm]),
    /// With the condition of a `while`.
    Loop(Target, Option<Inner>, Inner),
    For(Target, &'static Pattern, Inner, Inner),
    Break(Target, Option<Inner>),
    Continue(Target),
    Return(Option<Inner>),
    /// With the type of the result, where the callee's name may leave that open.
    Call(Fact, &'static str, List, Option<Fact>),
    /// The same, with the receiver as the first of the list.
    Method(Fact, &'static str, List, Option<Fact>),
    Assert(Inner, Format),
    AssertCompare(Operator, Inner, Inner, Format),
    Panic(Format),
    Print(Format),
}

pub enum Literal {
    Bool(bool),
    /// In decimal, perhaps with a sign. Without a fact, its type follows from where it is.
    Integer(&'static str, Option<Fact>),
    Float(&'static str, Option<Fact>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Lt,
    Le,
    Gt,
    Ge,
    Eq,
    Ne,
}

pub enum Statement {
    /// With its type, if that is written or it has no value.
    Let(Pattern, Option<Fact>, Option<Expr>),
    Expr(Expr),
}

pub struct Arm(pub Pattern, pub Option<Expr>, pub Expr);

pub enum Pattern {
    Any,
    /// The `..` among the parts of a tuple or an array.
    Rest,
    Bind(Variable, Option<&'static Pattern>),
    Reference(&'static Pattern),
    /// Of a tuple, a tuple struct or an array.
    Parts(&'static [Pattern]),
    Fields(&'static [(&'static str, Pattern)]),
    Equal(Expr),
    /// It includes its end if that is true.
    Range(Option<Expr>, Option<Expr>, bool),
    Either(&'static [Pattern]),
}

pub struct Variable {
    pub number: usize,
    pub name: &'static str,
    pub is_mutable: bool,
    pub is_ref: bool,
}

/// The pieces of a message, and the values that they show.
pub struct Format(pub &'static [Piece], pub List);

#[derive(Clone, Copy)]
pub enum Piece {
    Text(&'static str),
    Value(usize, Style),
}

#[derive(Clone, Copy)]
pub enum Style {
    Display,
    Debug,
    Hex,
    Digits(u8),
}
