// What the values of a frame mean: for one profile, and for a diff.

/**
 * @typedef {object} Reading
 * @property {[string, string][]} legend the name of a colour, and its meaning
 * @property {(values: number[]) => string} colour
 * @property {(values: number[]) => string[]} describe the lines of a tooltip
 * @property {Column<FunctionSums>[]} columns after the function's name
 * @property {string} note
 */

/**
 * @param {Report} report
 * @param {number} amount
 */
function formatAmount(report, amount) {
	return report.isBytes ? formatBytes(amount) : formatCount(amount);
}

/**
 * @param {number} part
 * @param {number} whole
 */
function shareWithMeter(part, whole) {
	const meter = element("span", "meter");
	const percent = whole ? 100 * part / whole : 0;
	meter.style.background = `linear-gradient(90deg, var(--accent) ${percent}%, var(--neutral) 0)`;
	return [formatShare(part, whole), meter];
}

/**
 * @param {Report} report
 * @param {number[]} totals
 * @returns {Reading}
 */
function profileReading(report, totals) {
	const whole = totals[WIDTH];
	/** @type {Column<FunctionSums>[]} */
	const columns = [
		{heading: `Own ${report.amount}`, key: row => row.own[WIDTH],
			cell: row => [formatAmount(report, row.own[WIDTH])]},
		{heading: "Own share", key: row => row.own[WIDTH], cell: row => shareWithMeter(row.own[WIDTH], whole)},
		{heading: "With callees", key: row => row.total[WIDTH], cell: row => shareWithMeter(row.total[WIDTH], whole)},
	];
	/** @type {[string, string][]} */
	const legend = [];
	if (report.hasClasses) {
		columns.push({heading: "Own cold", key: row => row.own[COLD],
			cell: row => [row.own[COLD] ? formatAmount(report, row.own[COLD]) : ""]});
		legend.push(["cold", "cold"], ["warm", "not cold"]);
	}
	if (totals[HOT])
		legend.push(["hot", "hot"]);
	return {
		legend,
		columns,
		note: `Callers are above their callees, and width is ${report.amount}.`,
		colour(values) {
			if (!report.hasClasses)
				return blend("hot", Math.sqrt(values[WIDTH] / whole) * 0.7, "warm");
			// Each class takes its share of the frame.
			const coldEnd = 100 * values[COLD] / values[WIDTH];
			const hotStart = 100 - 100 * values[HOT] / values[WIDTH];
			return `linear-gradient(90deg, var(--cold) ${coldEnd}%, var(--warm) 0 ${hotStart}%, var(--hot) 0)`;
		},
		describe(values) {
			const unit = report.isBytes ? "" : ` ${report.amount}`;
			const amount = formatAmount(report, values[WIDTH]);
			const lines = [`${amount}${unit}, ${formatShare(values[WIDTH], whole)} of all`];
			if (values[COLD])
				lines.push(`${formatShare(values[COLD], values[WIDTH])} cold`);
			if (values[HOT])
				lines.push(`${formatShare(values[HOT], values[WIDTH])} hot`);
			return lines;
		},
	};
}

/**
 * Samples compare only as shares of their side's total.
 * @param {Report} report
 * @param {number} amount
 * @param {number} total
 */
function formatSide(report, amount, total) {
	return report.isSampled ? formatShare(amount, total) : formatAmount(report, amount);
}

/**
 * @param {Report} report
 * @param {Diff} diff
 * @param {number[]} totals
 * @returns {Reading}
 */
function diffReading(report, diff, totals) {
	/** @param {number[]} values */
	function difference(values) {
		if (!report.isSampled)
			return values[AFTER] - values[BEFORE] * diff.scale;
		return 100 * (values[AFTER] / (totals[AFTER] || 1) - values[BEFORE] / (totals[BEFORE] || 1));
	}
	/** @param {number[]} values */
	function formatDifference(values) {
		const size = Math.abs(difference(values));
		const sign = difference(values) < 0 ? "-" : "+";
		return size ? sign + (report.isSampled ? `${size.toFixed(1)} pts` : formatAmount(report, size)) : "0";
	}
	/** @param {number[]} values */
	function differenceCell(values) {
		const kind = values[CHANGED] > 0 ? "grown" : "shrunk";
		return [element("span", values[CHANGED] ? kind : "", formatDifference(values))];
	}
	/** @type {[string, string][]} */
	const legend = [["more", "more"], ["less", "less"], ["neutral", "within noise"]];
	if (report.hasClasses)
		legend.splice(2, 0, ["flip", "flipped"]);
	return {
		legend,
		note: "Callers are above their callees. Width is the larger of before and after, so removed code shows too.",
		columns: [
			{heading: "Own difference", key: row => Math.abs(difference(row.own)),
				cell: row => differenceCell(row.own)},
			{heading: "With callees", key: row => Math.abs(difference(row.total)),
				cell: row => differenceCell(row.total)},
			{heading: "Before", key: row => row.total[BEFORE],
				cell: row => [formatSide(report, row.total[BEFORE], totals[BEFORE])]},
			{heading: "After", key: row => row.total[AFTER],
				cell: row => [formatSide(report, row.total[AFTER], totals[AFTER])]},
		],
		colour(values) {
			const changed = Math.max(Math.abs(values[CHANGED]), values[RETAINED]);
			const colour = values[CHANGED] + values[RETAINED] > 0 ? "more" : "less";
			const strength = 1.4 * Math.max(changed, values[FLIPPED]) / values[WIDTH];
			return blend(values[FLIPPED] > changed ? "flip" : colour, strength, "neutral");
		},
		describe(values) {
			const before = formatSide(report, values[BEFORE], totals[BEFORE]);
			const after = formatSide(report, values[AFTER], totals[AFTER]);
			const lines = [`${before} → ${after} (${formatDifference(values)})`];
			if (values[FLIPPED])
				lines.push(`${formatAmount(report, values[FLIPPED])} flipped between cold and not cold`);
			if (values[RETAINED])
				lines.push("More of it is kept alive");
			if (!values[CHANGED] && !values[FLIPPED] && !values[RETAINED])
				lines.push("No significant change");
			return lines;
		},
	};
}
