// A table that sorts by any column, and makes elements only of its first rows.

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} name as in the address
 * @property {string} heading
 * @property {string} [className]
 * @property {(row: Row) => number | string} key
 * @property {(row: Row) => Content} cell
 */

/**
 * The first few of the numbers below a total, in an order, without a sort of them all.
 * @param {number} total
 * @param {number} count
 * @param {(a: number, b: number) => number} compare
 */
function firstOf(total, count, compare) {
	/** @type {number[]} */
	let best = [];
	let worst = NONE;
	for (let item = 0; item < total; item++) {
		if (worst === NONE || compare(item, worst) < 0)
			best.push(item);
		if (best.length >= 4 * count) {
			best = best.sort(compare).slice(0, count);
			worst = best[count - 1];
		}
	}
	return best.sort(compare).slice(0, count);
}

/** @template Row */
class SortableTable {
	/**
	 * @param {HTMLElement} area
	 * @param {string} label
	 * @param {number} firstRows
	 * @param {(order: string) => void} [askForOrder] if the address holds the order
	 */
	constructor(area, label, firstRows, askForOrder) {
		this.area = area;
		this.label = label;
		this.firstRows = this.mostRows = firstRows;
		this.askForOrder = askForOrder || (order => this.show(this.columns, this.rows, this.usual, order));
		/** @type {Column<Row>[]} */
		this.columns = [];
		/** @type {Row[]} */
		this.rows = [];
		this.usual = this.order = "";
		/** @type {Map<Row, HTMLElement>} */
		this.shown = new Map();
	}

	/**
	 * @param {Column<Row>[]} columns
	 * @param {Row[]} rows
	 * @param {string} usual the column that sorts by default, and that breaks ties
	 * @param {string} order
	 */
	show(columns, rows, usual, order) {
		if (rows !== this.rows)
			this.mostRows = this.firstRows;
		Object.assign(this, {columns, rows, usual, order});
		keepingFocus(this.area, () => this.area.replaceChildren(...rows.length ? [this.table(), ...this.more()] : []));
	}

	/** Names rise and amounts fall, until their heading is clicked again. */
	table() {
		const usual = this.columns.find(column => column.name === this.usual) || this.columns[0];
		const sorted = this.columns.find(column => column.name === this.order.replace(/^-/, "")) || usual;
		const isReversed = this.order === `-${sorted.name}`;
		const keys = this.rows.map(row => sorted.key(row));
		// Most callers have nothing of their own, and then rank by what they have with their callees.
		const second = sorted === usual && this.columns.find(column => column.name === "total") || usual;
		const ties = second === sorted ? keys : this.rows.map(row => second.key(row));
		const direction = (typeof keys[0] === "string") === isReversed ? -1 : 1;
		const first = firstOf(keys.length, this.mostRows, (a, b) =>
			direction * (Number(keys[a] > keys[b]) - Number(keys[a] < keys[b])) ||
			Number(ties[b]) - Number(ties[a]) || a - b);

		const headings = this.columns.map(column => {
			const order = column === sorted && !isReversed ? `-${column.name}` : column.name;
			const sort = button("", capitalized(column.heading), () => this.askForOrder(order));
			const cell = element("th", column.className || "", sort);
			cell.setAttribute("scope", "col");
			if (column === sorted)
				cell.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
			return cell;
		});
		this.shown = new Map(first.map(number => [this.rows[number], this.rowOf(this.rows[number])]));
		const body = element("tbody", "");
		this.shown.forEach(row => body.append(row));
		const table = element("table", "", element("thead", "", element("tr", "", ...headings)), body);
		table.setAttribute("aria-label", this.label);
		return table;
	}

	/** @param {Row} row */
	rowOf(row) {
		return element("tr", "", ...this.columns.map(column => {
			const cell = element("td", column.className || "", ...column.cell(row));
			cell.dataset.heading = capitalized(column.heading); // a narrow screen has no columns
			return cell;
		}));
	}

	more() {
		if (this.rows.length <= this.mostRows)
			return [];
		const showMore = button("link", "Show more", () => {
			this.mostRows = Math.min(10 * this.mostRows, this.mostRows + 2000);
			this.show(this.columns, this.rows, this.usual, this.order);
		});
		const count = `The first ${formatCount(this.mostRows)} of ${formatCount(this.rows.length)}. `;
		return [element("p", "note more", count, showMore)];
	}
}
