//! The parts of ONNX's protocol buffers that are read, with the field numbers of `onnx-ml.proto`.
//! No message here contains itself, so decoding never recurses deeply.

use prost::Message;

use crate::import::{damaged, unsupported};
use crate::model::MAX_CLASSES;
use crate::{Error, Result};

/// The most memory that a decoded file may take, and a bound on what one message takes.
const MAX_DECODED_BYTES: usize = 1 << 29;
const MESSAGE_BYTES: usize = 4096;

/// Values of `TensorProto.DataType`.
pub const FLOAT: i64 = 1;
const UINT8: i64 = 2;
pub const INT32: i64 = 6;
pub const INT64: i64 = 7;
const STRING: i64 = 8;
pub const DOUBLE: i64 = 11;

#[derive(Message)]
pub struct Model {
    #[prost(message, optional, tag = "7")]
    pub graph: Option<Graph>,
    /// Written after the graph, so a file that lacks them was cut short.
    #[prost(message, repeated, tag = "8")]
    pub operator_sets: Vec<Unread>,
    #[prost(message, repeated, tag = "14")]
    pub metadata: Vec<Entry>,
}

#[derive(Message)]
pub struct Unread {}

#[derive(Message)]
pub struct Entry {
    #[prost(string, tag = "1")]
    pub key: String,
    #[prost(string, tag = "2")]
    pub value: String,
}

#[derive(Message)]
pub struct Graph {
    #[prost(message, repeated, tag = "1")]
    pub nodes: Vec<Node>,
    #[prost(message, repeated, tag = "5")]
    pub initializers: Vec<Tensor>,
    #[prost(message, repeated, tag = "11")]
    pub inputs: Vec<Port>,
    #[prost(message, repeated, tag = "12")]
    pub outputs: Vec<Port>,
}

#[derive(Message)]
pub struct Node {
    #[prost(string, repeated, tag = "1")]
    pub inputs: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    pub outputs: Vec<String>,
    #[prost(string, tag = "4")]
    pub operator: String,
    #[prost(message, repeated, tag = "5")]
    attributes: Vec<Attribute>,
    #[prost(string, tag = "7")]
    pub domain: String,
}

#[derive(Message)]
struct Attribute {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(float, tag = "2")]
    float: f32,
    #[prost(int64, tag = "3")]
    int: i64,
    #[prost(string, tag = "4")]
    string: String,
    #[prost(message, optional, tag = "5")]
    tensor: Option<Tensor>,
    #[prost(float, repeated, tag = "7")]
    floats: Vec<f32>,
    #[prost(int64, repeated, tag = "8")]
    ints: Vec<i64>,
    #[prost(string, repeated, tag = "9")]
    strings: Vec<String>,
}

#[derive(Message)]
pub struct Tensor {
    #[prost(int64, repeated, tag = "1")]
    pub dims: Vec<i64>,
    #[prost(int64, tag = "2")]
    data_type: i64,
    #[prost(float, repeated, tag = "4")]
    floats: Vec<f32>,
    #[prost(int32, repeated, tag = "5")]
    int32s: Vec<i32>,
    #[prost(string, repeated, tag = "6")]
    strings: Vec<String>,
    #[prost(int64, repeated, tag = "7")]
    int64s: Vec<i64>,
    #[prost(string, tag = "8")]
    pub name: String,
    #[prost(bytes = "vec", tag = "9")]
    raw: Vec<u8>,
    #[prost(double, repeated, tag = "10")]
    doubles: Vec<f64>,
    #[prost(bool, tag = "14")]
    external: bool,
}

/// `ValueInfoProto`.
#[derive(Message)]
pub struct Port {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, optional, tag = "2")]
    kind: Option<Kind>,
}

#[derive(Message)]
struct Kind {
    #[prost(message, optional, tag = "1")]
    tensor: Option<TensorKind>,
}

#[derive(Message)]
struct TensorKind {
    #[prost(int64, tag = "1")]
    element: i64,
    #[prost(message, optional, tag = "2")]
    shape: Option<Dimensions>,
}

#[derive(Message)]
struct Dimensions {
    #[prost(message, repeated, tag = "1")]
    sizes: Vec<Dimension>,
}

#[derive(Message)]
struct Dimension {
    #[prost(uint64, tag = "1")]
    size: u64,
}

impl Model {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        if decoded_size(bytes, &[]).ok_or_else(|| damaged("it is not a whole protocol buffer"))?
            > MAX_DECODED_BYTES
        {
            return Err(Error::model(format!(
                "the model would take more than the limit of {} MiB to decode",
                MAX_DECODED_BYTES >> 20
            )));
        }
        Self::decode(bytes).map_err(damaged)
    }
}

/// A bound on the memory that decoding takes, where two bytes can ask for a whole message. `path`
/// holds the field numbers that lead to this message. Gives `None` for bytes that are no message.
fn decoded_size(mut bytes: &[u8], path: &[usize]) -> Option<usize> {
    let varint = |bytes: &mut &[u8]| prost::decode_length_delimiter(bytes).ok();
    let mut size = 0;
    while !bytes.is_empty() && size <= MAX_DECODED_BYTES {
        let key = varint(&mut bytes)?;
        let length = match key & 7 {
            0 => varint(&mut bytes).map(|_| 0)?,
            1 => 8,
            2 => varint(&mut bytes)?,
            5 => 4,
            _ => return None,
        };
        let field = bytes.split_off(..length)?;
        size += match (path, key >> 3) {
            _ if key & 7 != 2 => size_of::<i64>(),
            ([], 7 | 14) | ([7], 1 | 5 | 11 | 12) | ([7, 1] | [7, 1, 5], 5) => {
                MESSAGE_BYTES + decoded_size(field, &[path, &[key >> 3]].concat())?
            }
            // Text, or packed numbers of one byte each.
            _ => size_of::<String>() + length * size_of::<i64>(),
        };
    }
    Some(size)
}

impl Port {
    /// Whether it holds `f32`.
    pub fn is_narrow(&self) -> bool {
        self.kind.as_ref().and_then(|kind| kind.tensor.as_ref()).is_some_and(|tensor| tensor.element == FLOAT)
    }

    /// The number of columns, if this is a matrix of numbers that says so.
    pub fn width(&self) -> Option<usize> {
        let tensor = self.kind.as_ref()?.tensor.as_ref()?;
        match &tensor.shape.as_ref()?.sizes[..] {
            [_, columns] if columns.size > 0 && [FLOAT, DOUBLE, INT32, INT64].contains(&tensor.element) => {
                usize::try_from(columns.size).ok()
            }
            _ => None,
        }
    }
}

impl Tensor {
    /// The elements, in row-major order.
    pub fn numbers(&self) -> Result<Vec<f64>> {
        fn join<T: Copy, const N: usize>(
            typed: &[T],
            raw: &[u8],
            parse: fn([u8; N]) -> T,
            widen: fn(T) -> f64,
        ) -> Vec<f64> {
            typed.iter().copied().chain(raw.as_chunks().0.iter().copied().map(parse)).map(widen).collect()
        }
        match self.data_type {
            _ if self.external => Err(unsupported("weights that are stored in another file")),
            FLOAT => Ok(join(&self.floats, &self.raw, f32::from_le_bytes, f64::from)),
            DOUBLE => Ok(join(&self.doubles, &self.raw, f64::from_le_bytes, f64::from)),
            UINT8 => Ok(join(&self.int32s, &self.raw, |[byte]| byte.into(), f64::from)),
            INT32 => Ok(join(&self.int32s, &self.raw, i32::from_le_bytes, f64::from)),
            INT64 => Ok(join(&self.int64s, &self.raw, i64::from_le_bytes, |number| number as f64)),
            other => Err(unsupported(format!("a tensor of data type {other}"))),
        }
    }

    /// The elements as class labels.
    pub fn labels(&self) -> Result<Vec<String>> {
        if self.data_type == STRING { Ok(labels(&self.strings)) } else { Ok(labels(&self.numbers()?)) }
    }
}

/// The values as text. One more than any model has is enough to refuse them by.
pub fn labels(values: &[impl ToString]) -> Vec<String> {
    values.iter().take(MAX_CLASSES + 1).map(ToString::to_string).collect()
}

/// Attributes by name. A list that is absent is empty.
impl Node {
    fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub fn attribute_names(&self) -> impl Iterator<Item = &str> {
        self.attributes.iter().map(|attribute| attribute.name.as_str())
    }

    pub fn float(&self, name: &str) -> Option<f32> {
        self.attribute(name).map(|attribute| attribute.float)
    }

    pub fn int(&self, name: &str) -> Option<i64> {
        self.attribute(name).map(|attribute| attribute.int)
    }

    pub fn string(&self, name: &str) -> Option<&str> {
        self.attribute(name).map(|attribute| attribute.string.as_str())
    }

    pub fn ints(&self, name: &str) -> &[i64] {
        self.attribute(name).map_or(&[], |attribute| &attribute.ints)
    }

    pub fn strings(&self, name: &str) -> &[String] {
        self.attribute(name).map_or(&[], |attribute| &attribute.strings)
    }

    /// Floats, or a tensor under the same name or with `_as_tensor` after it.
    pub fn numbers(&self, name: &str) -> Result<Vec<f64>> {
        match self.attribute(&format!("{name}_as_tensor")).or(self.attribute(name)) {
            Some(Attribute { tensor: Some(tensor), .. }) => tensor.numbers(),
            Some(attribute) => Ok(attribute.floats.iter().copied().map(f64::from).collect()),
            None => Ok(Vec::new()),
        }
    }

    /// The labels in whichever attribute that starts with `prefix` holds them.
    pub fn labels(&self, prefix: &str) -> Vec<String> {
        let lists = self.attributes.iter().filter(|attribute| attribute.name.starts_with(prefix));
        lists
            .flat_map(|list| [labels(&list.strings), labels(&list.ints)])
            .flatten()
            .take(MAX_CLASSES + 1)
            .collect()
    }
}
