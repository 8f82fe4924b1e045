// A table that sorts by any column.

const MOST_ROWS = 100;

/**
 * @template Row
 * @typedef {{heading: string, className?: string, key: (row: Row) => number | string,
 *     cell: (row: Row) => (Node | string)[]}} Column
 */

/** @template Row */
class SortableTable {
	/**
	 * @param {HTMLElement} table
	 * @param {Column<Row>[]} columns
	 * @param {number} sortedColumn
	 * @param {number} mostRows
	 */
	constructor(table, columns, sortedColumn, mostRows) {
		this.columns = columns;
		this.sortedColumn = sortedColumn;
		this.mostRows = mostRows;
		this.isReversed = false;
		/** @type {Row[]} */
		this.rows = [];
		this.headings = columns.map((column, number) => {
			const button = element("button", "", column.heading);
			button.addEventListener("click", () => this.sortBy(number));
			return element("th", column.className || "", button);
		});
		this.body = element("tbody", "");
		table.append(element("thead", "", element("tr", "", ...this.headings)), this.body);
	}

	/** @param {number} column */
	sortBy(column) {
		this.isReversed = column === this.sortedColumn && !this.isReversed;
		this.sortedColumn = column;
		this.show(this.rows);
	}

	/**
	 * Names rise and amounts fall, until their heading is clicked again.
	 * @param {Row[]} rows
	 */
	show(rows) {
		this.rows = rows;
		const keyed = rows.map(row => ({row, key: this.columns[this.sortedColumn].key(row)}));
		const isText = keyed.some(({key}) => typeof key === "string");
		const direction = isText === this.isReversed ? -1 : 1;
		keyed.sort((a, b) => direction * (Number(a.key > b.key) - Number(a.key < b.key)));

		this.headings.forEach(heading => heading.removeAttribute("aria-sort"));
		this.headings[this.sortedColumn].setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
		this.body.replaceChildren(...keyed.slice(0, this.mostRows).map(({row}) => {
			const cells = this.columns.map(column => element("td", column.className || "", ...column.cell(row)));
			return element("tr", "", ...cells);
		}));
	}
}
