// A measure of a diff: its amounts before and after, and how much of the difference is more than noise.

const [BEFORE, AFTER, CHANGED, FLIPPED, RETAINED] = [1, 2, 3, 4, 5];

/**
 * @typedef {object} DiffFigures
 * @property {(values: Values) => number} difference
 * @property {(values: Values) => string} formatDifference
 * @property {(values: Values, side: number) => string} formatSide
 * @property {((values: Values) => string) | null} formatScaled if the length of the runs is allowed for
 */

/**
 * Samples compare only as shares of their side's total.
 * @param {Facts} facts
 * @param {Measure} measure
 * @param {Values} totals
 * @returns {DiffFigures}
 */
function diffFigures(facts, measure, totals) {
	const scale = measure.scale || 1;
	/** @param {Values} values */
	const difference = values => facts.isSampled
		? 100 * (values[AFTER] / (totals[AFTER] || 1) - values[BEFORE] / (totals[BEFORE] || 1))
		: values[AFTER] - values[BEFORE] * scale;
	return {
		difference,
		formatDifference(values) {
			const size = Math.abs(difference(values));
			const figure = facts.isSampled ? `${formatFixed(size, 1)} pts` : formatAmount(measure, size);
			return /[1-9]/.test(figure) ? (difference(values) < 0 ? "-" : "+") + figure : figure;
		},
		formatSide: (values, side) =>
			facts.isSampled ? formatShare(values[side], totals[side]) : formatAmount(measure, values[side]),
		formatScaled: facts.isSampled || scale === 1 ? null : values => formatAmount(measure, values[BEFORE] * scale),
	};
}

/**
 * @param {DiffFigures} figures
 * @returns {Pick<Reading, "functionColumns" | "partColumns">}
 */
function diffColumns({difference, formatDifference, formatSide, formatScaled}) {
	/** @param {Values} values */
	const key = values => Math.abs(difference(values));
	/** @param {Values} values */
	function cell(values) {
		const kind = difference(values) > 0 ? "grown" : "shrunk";
		return [element("span", values[CHANGED] ? kind : "", formatDifference(values))];
	}
	/** @type {(name: string, side: number, format: (values: Values, side: number) => string) => SumColumn} */
	const sideColumn = (name, side, format) =>
		({name, heading: name, key: values => values[side], cell: values => [format(values, side)]});
	const sides = [
		sideColumn("before", BEFORE, formatSide),
		...formatScaled ? [sideColumn("scaled", BEFORE, formatScaled)] : [],
		sideColumn("after", AFTER, formatSide),
	];
	return {
		functionColumns: [
			{name: "own", heading: "Own difference", isOwn: true, key, cell},
			{name: "total", heading: "With callees", key, cell},
			...sides,
		],
		partColumns: () => [{name: "total", heading: "Difference", key, cell}, ...sides],
	};
}

/**
 * @param {Facts} facts
 * @param {Profile} profile
 * @param {number} number of the measure
 * @returns {Reading}
 */
function diffReading(facts, profile, number) {
	const measure = facts.measures[number];
	const scale = measure.scale || 1;
	const isJudged = measure.name === facts.firstMeasure;
	const [before, after] = profile.columns.slice(2 * number);
	const marks = profile.marks;
	const {amounts, contexts, totals} = gatherAmounts(profile, [
		context => Math.max(before[context] * scale, after[context]),
		context => before[context],
		context => after[context],
		context => !isJudged || marks[context] & HAS_CHANGED ? after[context] - before[context] * scale : 0,
		// Every sum takes longer for each value, and most diffs have neither of these.
		...isJudged && marks.some(each => each & (HAS_FLIPPED | IS_RETAINED)) ? [HAS_FLIPPED, IS_RETAINED].map(
			mark => (/** @type {number} */ context) => marks[context] & mark ? after[context] : 0) : [],
	]);
	const figures = diffFigures(facts, measure, totals);
	/** @type {[string, string][]} */
	const legend = [["more", "more"], ["less", "less"], ["neutral", isJudged ? "within noise" : "the same"]];
	if (facts.hasClasses && isJudged)
		legend.splice(2, 0, ["flip", "flipped"]);

	return {
		amounts, contexts, legend, ...diffColumns(figures),
		note: `Width is the larger of the ${measure.name} before and after, so removed code shows too.` +
			(isJudged ? "" : ` The changes above go by ${facts.firstMeasure}; these differences may be noise.`),
		colour(values) {
			const [flipped, retained] = [values[FLIPPED] || 0, values[RETAINED] || 0];
			const changed = Math.max(Math.abs(values[CHANGED]), retained);
			const colour = values[CHANGED] + retained > 0 ? "more" : "less";
			const strength = 1.4 * Math.max(changed, flipped) / values[WIDTH];
			return blend(flipped > changed ? "flip" : colour, strength, "neutral");
		},
		describe(values) {
			const scaled = figures.formatScaled ? `, scaled to ${figures.formatScaled(values)},` : "";
			const sides = `${figures.formatSide(values, BEFORE)}${scaled} → ${figures.formatSide(values, AFTER)}`;
			const lines = [`${sides} (${figures.formatDifference(values)})`];
			if (values[FLIPPED])
				lines.push(`${formatAmount(measure, values[FLIPPED])} flipped between cold and not cold`);
			if (values[RETAINED])
				lines.push("More of it is kept alive");
			if (isJudged && !values[CHANGED] && !values[FLIPPED] && !values[RETAINED])
				lines.push("No significant change");
			return lines;
		},
	};
}
