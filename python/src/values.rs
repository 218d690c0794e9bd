//! Values between Rust and Python.

use crowdc::Value;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyByteArray, PyDict, PyList, PyString, PyTuple, PyType};
use pyo3::{IntoPyObjectExt, intern};

/// No type of a script is nested as deeply, so a deeper list most likely contains itself.
const MAX_DEPTH: usize = 100;

/// Plain data, which reaches Python as dicts and lists.
pub struct Json(pub serde_json::Value);

impl<'py> IntoPyObject<'py> for Json {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        py.import("json")?.call_method1("loads", (self.0.to_string(),))
    }
}

/// The memory of a NumPy array, for `numpy.frombuffer`. Each number has 8 bytes.
pub fn buffer<'py>(py: Python<'py>, numbers: &[[u8; 8]]) -> Bound<'py, PyByteArray> {
    PyByteArray::new(py, numbers.as_flattened())
}

fn agent_id(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    CLASS.import(py, "crowdc._data", "AgentId")
}

pub fn to_python<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::None => Ok(py.None().into_bound(py)),
        Value::Integer(number) => number.into_bound_py_any(py),
        Value::Float(number) => number.into_bound_py_any(py),
        Value::Boolean(truth) => truth.into_bound_py_any(py),
        Value::Vec([x, y]) => (x, y).into_bound_py_any(py),
        Value::Agent(id) => agent_id(py)?.call1((id,)),
        Value::Text(text) => text.into_bound_py_any(py),
        Value::List(items) => all_to_python(py, items)?.into_bound_py_any(py),
        Value::Struct(fields) => {
            let dict = PyDict::new(py);
            for (name, value) in fields {
                dict.set_item(name, to_python(py, value)?)?;
            }
            Ok(dict.into_any())
        }
        _ => Err(PyTypeError::new_err(format!("Python has no form for {value:?}"))),
    }
}

pub fn all_to_python<'py>(py: Python<'py>, values: &[Value]) -> PyResult<Vec<Bound<'py, PyAny>>> {
    values.iter().map(|value| to_python(py, value)).collect()
}

pub fn from_python(object: &Bound<PyAny>) -> PyResult<Value<'static>> {
    nested(object, 0)
}

pub fn all_from_python(objects: &Bound<PyTuple>) -> PyResult<Vec<Value<'static>>> {
    objects.iter().map(|object| from_python(&object)).collect()
}

fn nested(object: &Bound<PyAny>, depth: usize) -> PyResult<Value<'static>> {
    let py = object.py();
    if depth > MAX_DEPTH {
        return Err(PyValueError::new_err("the value is nested too deeply"));
    }
    if object.is_none() {
        return Ok(Value::None);
    }
    if let Ok(truth) = object.extract() {
        return Ok(Value::Boolean(truth));
    }
    if object.is_instance(agent_id(py)?)? {
        return Ok(Value::Agent(object.extract()?));
    }
    if object.is_instance_of::<PyString>() {
        return Ok(Value::from(object.extract::<String>()?));
    }
    if let Ok(dict) = object.cast::<PyDict>() {
        let mut fields = Vec::new();
        for (name, value) in dict.copy()? {
            fields.push((name.extract::<String>()?.into(), nested(&value, depth + 1)?));
        }
        return Ok(Value::Struct(fields));
    }
    let is_array = || object.getattr(intern!(py, "ndim")).and_then(|ndim| ndim.is_truthy()).unwrap_or(false);
    let is_list = object.is_instance_of::<PyList>();
    if is_list || object.is_instance_of::<PyTuple>() || is_array() {
        let items = object.try_iter()?.map(|item| nested(&item?, depth + 1)).collect::<PyResult<Vec<_>>>()?;
        return Ok(match Vec::from_iter(items.iter().map(number))[..] {
            [Some(x), Some(y)] if !is_list => Value::Vec([x, y]),
            _ => Value::List(items),
        });
    }
    if object.get_type().hasattr(intern!(py, "__index__"))? {
        return Ok(Value::Integer(object.extract()?));
    }
    match object.extract() {
        Ok(number) => Ok(Value::Float(number)),
        Err(_) => Err(PyTypeError::new_err(format!("a script cannot take a {}", object.get_type().name()?))),
    }
}

fn number(value: &Value) -> Option<f64> {
    match *value {
        Value::Integer(number) => Some(number as f64),
        Value::Float(number) => Some(number),
        _ => None,
    }
}
