//! `console.table`

use seawall_vm::object::KeyList;
use seawall_vm::prelude::*;

use super::inspect::{Inspector, Options};
use super::layout;
use crate::array::ArrayLike;
use crate::collections::Collection;

/// The table of an object's rows. `columns` may be an array of the properties to show.
pub(super) fn table(
    cx: &mut Context,
    inspector: &mut Inspector,
    data: JsObject,
    columns: Value,
) -> Completion<String> {
    let rows = match data.kind(cx) {
        CellKind::Map | CellKind::Set => collection_rows(cx, inspector, data)?,
        _ => property_rows(cx, inspector, data, columns)?,
    };
    let widths = layout::column_widths(&rows);
    // A character of the frame takes three bytes.
    let row_bytes = 3 * widths.iter().map(|width| width + 3).sum::<usize>();
    inspector.hold(cx, row_bytes.saturating_mul(rows.len() + 3))?;
    Ok(layout::draw_table(&rows, &widths))
}

fn cell(cx: &mut Context, inspector: &mut Inspector, value: Value) -> Completion<String> {
    let is_large = match value.as_object() {
        Some(object) => !object.is_array(cx)? && object.enumerable_keys(cx)?.len() > 2,
        None => false,
    };
    let depth = if is_large { -1 } else { 0 };
    inspector.show(
        cx,
        value,
        Options { depth, max_items: 3, width: usize::MAX, ..Options::default() },
    )
}

fn label(cx: &mut Context, inspector: &mut Inspector, key: PropertyKey) -> Completion<String> {
    let name = key.to_value(cx)?;
    inspector.text(cx, name.as_string().unwrap_or(JsString::EMPTY))
}

fn collection_rows(
    cx: &mut Context,
    inspector: &mut Inspector,
    data: JsObject,
) -> Completion<Vec<Vec<String>>> {
    let has_keys = data.kind(cx) == CellKind::Map;
    let heading = ["(iteration index)", "Key", "Values"]
        .into_iter()
        .filter(|&name| has_keys || name != "Key");
    let mut rows = vec![heading.map(str::to_owned).collect()];
    let mut cursor = Collection(data).cursor();
    while let Some((key, value)) = cursor.step(cx)? {
        let mut row = vec![(rows.len() - 1).to_string(), cell(cx, inspector, key)?];
        if has_keys {
            row.push(cell(cx, inspector, value)?);
        }
        rows.push(row);
    }
    Ok(rows)
}

/// The keys that head the columns, and whether some row is a primitive.
fn column_keys(
    cx: &mut Context,
    data: JsObject,
    row_keys: KeyList,
    chosen: Value,
) -> Completion<(KeyList, bool)> {
    let seen = JsObject::with_prototype(cx, None)?;
    if let Some(chosen) = chosen.as_object() {
        let chosen = ArrayLike::of(cx, chosen)?;
        for index in 0..chosen.length {
            cx.work(1)?;
            let name = chosen.get(cx, index)?;
            let key = cx.to_property_key(name)?;
            seen.create_data_property(cx, key, Value::TRUE)?;
        }
        return Ok((seen.enumerable_keys(cx)?, false));
    }
    let mut has_primitives = false;
    for position in 0..row_keys.len() {
        match data.get(cx, row_keys.get(cx, position))?.as_object() {
            Some(row) => {
                let keys = row.enumerable_keys(cx)?;
                for position in 0..keys.len() {
                    seen.create_data_property(cx, keys.get(cx, position), Value::TRUE)?;
                }
            }
            None => has_primitives = true,
        }
    }
    Ok((seen.enumerable_keys(cx)?, has_primitives))
}

fn property_rows(
    cx: &mut Context,
    inspector: &mut Inspector,
    data: JsObject,
    chosen: Value,
) -> Completion<Vec<Vec<String>>> {
    let row_keys = data.enumerable_keys(cx)?;
    let (columns, has_primitives) = column_keys(cx, data, row_keys, chosen)?;
    let mut heading = vec!["(index)".to_owned()];
    for column in 0..columns.len() {
        heading.push(label(cx, inspector, columns.get(cx, column))?);
    }
    heading.extend(has_primitives.then(|| "Values".to_owned()));

    let mut rows = vec![heading];
    for position in 0..row_keys.len() {
        inspector.hold(cx, columns.len() as usize * size_of::<String>())?;
        let key = row_keys.get(cx, position);
        let (mut row, item) = (vec![label(cx, inspector, key)?], data.get(cx, key)?);
        for column in 0..columns.len() {
            let key = columns.get(cx, column);
            let value =
                item.as_object().map_or(Ok(None), |item| item.get_if_enumerable(cx, key))?;
            row.push(value.map_or(Ok(String::new()), |value| cell(cx, inspector, value))?);
        }
        if has_primitives && !item.is_object() {
            row.push(cell(cx, inspector, item)?);
        }
        rows.push(row);
    }
    Ok(rows)
}
