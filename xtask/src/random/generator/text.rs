//! Putting pieces of source together.

/// The expression in parentheses, unless it can be an operand or a receiver without them.
pub fn grouped(expression: String) -> String {
    let mut depth = 0;
    let has_operator = expression.chars().any(|c| {
        depth += i32::from("([".contains(c)) - i32::from(")]".contains(c));
        depth == 0 && c == ' '
    });
    if has_operator || expression.starts_with(['-', '!', '*', '&']) {
        format!("({expression})")
    } else {
        expression
    }
}

pub fn block(statements: &[String]) -> String {
    let lines = statements.iter().flat_map(|statement| statement.lines());
    format!("{{\n{}}}", String::from_iter(lines.map(|line| format!("    {line}\n"))))
}

/// An expression takes one line, so that there is no doubt about the line of a panic in it.
pub fn one_line(text: &str) -> String {
    Vec::from_iter(text.lines().map(str::trim)).join(" ")
}

/// A struct's value, pattern or definition, from one piece for each field.
pub fn with_fields(name: &str, fields: &[(String, String)]) -> String {
    if fields[0].0 == "0" {
        format!("{name}({})", Vec::from_iter(fields.iter().map(|it| it.1.as_str())).join(", "))
    } else {
        let fields = fields.iter().map(|(field, piece)| format!("{field}: {piece}"));
        format!("{name} {{ {} }}", Vec::from_iter(fields).join(", "))
    }
}
