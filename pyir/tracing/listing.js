// The text of the IR at any version, and the difference between two versions.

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
      for (const [id, place, pieces, regions, defines, isScope] of this.versions[this.#undo.length]) {
        const old = this.#entries[id];
        undo.push([id, old]);
        if (place === "root") undo.push([this.#at.get(place), this.#entries[this.#at.get(place)]]);
        const text = pieces ? { pieces, regions, defines, isScope } : old;
        this.#set(id, place && { ...text, id, place });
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

  /** Every line of a version. A line keeps its `key` from one version to the next. */
  lines(version) {
    this.#seek(version);
    const lines = [];
    const write = (entry, piece, depth, scope) => {
      entry.pieces[piece]?.split("\n").forEach((text, row) => {
        lines.push({ key: `${entry.id} ${piece} ${row}`, text, depth, scope, entry });
      });
    };
    const writeOps = (place, depth, outer) => {
      for (let op = this.#entryAt(place); op; op = this.#entryAt(`${op.id}`)) {
        const scope = op.isScope ? op.id : outer;
        write(op, 0, depth, scope);
        op.regions.forEach((region, position) => {
          let block = this.#entryAt(`${op.id}/${region}`);
          for (; block; block = this.#entryAt(`${block.id}`)) {
            write(block, 0, depth, scope);
            writeOps(`${block.id}/0`, depth + 1, scope);
          }
          write(op, position + 1, depth, scope);
        });
      }
    };
    writeOps("root", 0, -1);
    return lines;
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

/** The lines of `after`, numbered and marked, with the removed lines of `before` among them. */
function difference(before, after) {
  const oldIndex = new Map(before.map((line, index) => [line.key, index]));
  const same = [];
  after.forEach((line, index) => {
    line.number = index + 1;
    const old = before[oldIndex.get(line.key)];
    if (old?.text === line.text) same.push([oldIndex.get(line.key), index]);
    else if (old) [old.twin, line.twin] = [line, old];
  });
  const rows = [];
  let [i, j] = [0, 0];
  for (const [nextOld, nextNew] of [...longestRise(same), [before.length, after.length]]) {
    while (i < nextOld) rows.push(Object.assign(before[i++], { change: "removed" }));
    while (j < nextNew) rows.push(Object.assign(after[j++], { change: "added" }));
    if (j < after.length) rows.push(after[j]);
    [i, j] = [i + 1, j + 1];
  }
  return rows;
}
