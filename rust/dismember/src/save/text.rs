//! JSON with a format's name and version.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::SaveError;

/// The longest text that is read.
pub const MAX_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(crate) struct Format {
    pub name: &'static str,
    pub version: u32,
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    /// Godot's JSON turns 1 into 1.0.
    version: serde_json::Number,
}

pub(crate) fn write(format: Format, body: &impl Serialize) -> String {
    #[derive(Serialize)]
    struct Text<'a, T> {
        #[serde(flatten)]
        header: Header,
        #[serde(flatten)]
        body: &'a T,
    }
    let header = Header { format: format.name.into(), version: format.version.into() };
    serde_json::to_string(&Text { header, body }).expect("every key is a string")
}

/// Takes that version and each earlier one.
pub(crate) fn read<T: DeserializeOwned>(format: Format, text: &str) -> Result<T, SaveError> {
    if text.len() > MAX_BYTES {
        return Err(SaveError::TooLong(MAX_BYTES));
    }
    if text.trim().is_empty() {
        return Err(SaveError::Empty);
    }
    let unreadable = |error: serde_json::Error| match error.is_eof() {
        true => SaveError::Truncated,
        false => SaveError::Unreadable(error.to_string()),
    };
    let header: Header = serde_json::from_str(text).map_err(unreadable)?;
    let version = header.version.as_f64().unwrap_or_default();
    if header.format != format.name || version < 1.0 {
        return Err(SaveError::OtherFormat);
    }
    if version > format.version.into() {
        return Err(SaveError::NewerVersion { found: version, known: format.version });
    }
    serde_json::from_str(text).map_err(unreadable)
}

/// Reads whole numbers that Godot's JSON may have written with a point.
pub(crate) fn indices<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Vec<usize>, D::Error> {
    Ok(Vec::<f64>::deserialize(input)?.into_iter().map(|number| number as usize).collect())
}
