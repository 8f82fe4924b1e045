// What the parts of the page need to know of a measure. profile_reading.js and diff_reading.js each answer it.

/**
 * @typedef {object} SumColumn
 * @property {string} name
 * @property {string} heading
 * @property {boolean} [isOwn] it shows a row's own values, and not those with its callees
 * @property {(values: Values) => number} key
 * @property {(values: Values) => Content} cell
 *
 * @typedef {object} Reading
 * @property {Amounts} amounts
 * @property {Int32Array} contexts those that have any
 * @property {[string, string][]} legend the name of a colour, and its meaning
 * @property {string} note on the graph
 * @property {(values: Values) => string} colour
 * @property {(values: Values) => string[]} describe the first line can stand alone
 * @property {SumColumn[]} functionColumns one is called "own"
 * @property {(whole: Values, hasOwn: boolean) => SumColumn[]} partColumns for the parts of a function; one is "total"
 */

/**
 * @param {Profile} profile
 * @param {((context: number) => number)[]} sources one for each value
 * @returns {{amounts: Amounts, contexts: Int32Array, totals: Values}}
 */
function gatherAmounts(profile, sources) {
	const count = profile.marks.length;
	const size = sources.length;
	const numbers = new Float64Array(count * size);
	sources.forEach((source, value) => {
		for (let context = 0; context < count; context++)
			numbers[context * size + value] = source(context);
	});
	const all = new Int32Array(count).map((_, context) => context);
	const contexts = contextsThat(all, context => numbers[context * size] > 0);
	return {amounts: {size, numbers}, contexts, totals: sumOf({size, numbers}, contexts)};
}

/**
 * @param {SumColumn[]} columns
 * @param {Sums} sums
 * @returns {Column<number>[]}
 */
function columnsOver(columns, sums) {
	return columns.map(({name, heading, isOwn, key, cell}) => {
		/** @param {number} row */
		const valuesOf = row => isOwn ? sums.own(row) : sums.total(row);
		return {name, heading, key: row => key(valuesOf(row)), cell: row => cell(valuesOf(row))};
	});
}

/**
 * @param {number} part
 * @param {number} whole
 * @returns {Content}
 */
function shareWithMeter(part, whole) {
	const meter = element("span", "meter");
	meter.style.setProperty("--share", `${whole ? 100 * part / whole : 0}%`);
	return [formatShare(part, whole), meter];
}
