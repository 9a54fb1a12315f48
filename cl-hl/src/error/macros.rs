/// Makes an [`Error`](crate::Error) of a kind from a format string.
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::error::Error::new($crate::error::ErrorKind::$kind, format_args!($($message)+))
    };
}

/// Returns that error if the condition holds.
macro_rules! refuse_if {
    ($condition:expr, $($error:tt)+) => {
        if $condition {
            return Err(error!($($error)+));
        }
    };
}

/// Gives `Ok(())` if the condition holds, and otherwise that error.
macro_rules! require {
    ($condition:expr, $($error:tt)+) => {
        if $condition { Ok(()) } else { Err(error!($($error)+)) }
    };
}

/// Puts what was being done in front of the error of a result, if it has one.
macro_rules! during {
    ($result:expr, $($action:tt)+) => {
        $result.map_err(|error| $crate::error::Error::from(error).during(format_args!($($action)+)))
    };
}
