// The text of the IR at any version, and the difference between two versions.

/** How an op or block label is spelled: for each piece around its regions, a list of lines. */
function textOf(id, pieces, regions, defines, isScope) {
  const linesOf = (piece, position) =>
    piece.split("\n").map((text, row) => ({ key: `${id} ${position} ${row}`, text, defines }));
  return { pieces: pieces.map(linesOf), regions, isScope };
}

/** Replays the edits of `listing.py`, forwards and backwards. */
class Listing {
  #entries = [];
  #at = new Map(); // From a place to the id that last took it.
  #undo = [];

  constructor(versions) {
    this.versions = versions;
  }

  #set(id, entry) {
    this.#entries[id] = entry;
    if (entry) this.#at.set(entry.place, id);
  }

  #seek(version) {
    while (this.#undo.length < version) {
      const undo = [];
      for (const [id, place, ...spelling] of this.versions[this.#undo.length]) {
        const old = this.#entries[id];
        undo.push([id, old]);
        if (place === "root") undo.push([this.#at.get(place), this.#entries[this.#at.get(place)]]);
        const text = spelling.length ? textOf(id, ...spelling) : old?.text;
        this.#set(id, place && { id, place, text, placeAfter: `${id}` });
      }
      this.#undo.push(undo);
    }
    while (this.#undo.length > version) {
      for (const [id, entry] of this.#undo.pop().reverse()) this.#set(id, entry);
    }
  }

  #entryAt(place) {
    const entry = this.#entries[this.#at.get(place)];
    return entry?.place === place ? entry : null;
  }

  /** A row for every line of a version. A line keeps its `key` from one version to the next. */
  rows(version) {
    this.#seek(version);
    const rows = [];
    const write = (entry, piece, depth, scope) => {
      for (const line of entry.text.pieces[piece] ?? []) {
        rows.push({ line, depth, scope, number: rows.length + 1, change: "", twin: null });
      }
    };
    const writeOps = (place, depth, outer) => {
      for (let op = this.#entryAt(place); op; op = this.#entryAt(op.placeAfter)) {
        const scope = op.text.isScope ? op.id : outer;
        write(op, 0, depth, scope);
        for (const [position, region] of op.text.regions.entries()) {
          let block = this.#entryAt(`${op.id}/${region}`);
          for (; block; block = this.#entryAt(block.placeAfter)) {
            write(block, 0, depth, scope);
            writeOps(`${block.id}/0`, depth + 1, scope);
          }
          write(op, position + 1, depth, scope);
        }
      }
    };
    writeOps("root", 0, -1);
    return rows;
  }
}

/** The longest run of `pairs` whose first members rise, as the second ones already do. */
function longestRise(pairs) {
  const ends = [];
  for (const pair of pairs) {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ends[middle].pair[0] < pair[0]) low = middle + 1;
      else high = middle;
    }
    ends[low] = { pair, previous: ends[low - 1] };
  }
  const run = [];
  for (let link = ends.at(-1); link; link = link.previous) run.push(link.pair);
  return run.reverse();
}

/** The rows of `after`, marked where they are new, with the removed rows of `before` among them. */
function difference(before, after) {
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head].line === after[head].line) head++;
  while (head + tail < most && before.at(-1 - tail).line === after.at(-1 - tail).line) tail++;
  const [old, fresh] = [before, after].map((rows) => rows.slice(head, rows.length - tail));
  return after.slice(0, head).concat(merged(old, fresh), after.slice(after.length - tail));
}

function merged(before, after) {
  const oldIndex = new Map(before.map((row, index) => [row.line.key, index]));
  const same = [];
  after.forEach((row, index) => {
    const old = before[oldIndex.get(row.line.key)];
    if (old?.line.text === row.line.text) same.push([oldIndex.get(row.line.key), index]);
    else if (old) [old.twin, row.twin] = [row.line, old.line];
  });
  const rows = [];
  let [i, j] = [0, 0];
  for (const [nextOld, nextNew] of [...longestRise(same), [before.length, after.length]]) {
    while (i < nextOld) rows.push({ ...before[i++], number: "", change: "removed" });
    while (j < nextNew) rows.push({ ...after[j++], change: "added" });
    if (j < after.length) rows.push(after[j]);
    [i, j] = [i + 1, j + 1];
  }
  return rows;
}
