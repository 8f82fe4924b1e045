// A measure of one profile: its amount, and how much of that is cold or hot.

const [COLD, HOT] = [1, 2];

/**
 * @param {Facts} facts
 * @param {Profile} profile
 * @param {number} number of the measure
 * @returns {Reading}
 */
function profileReading(facts, profile, number) {
	const measure = facts.measures[number];
	const column = profile.columns[number];
	/** @type {(mark: number) => (context: number) => number} */
	const marked = mark => context => profile.marks[context] & mark ? column[context] : 0;
	// Every sum takes longer for each value, and most profiles have nothing hot.
	const hot = profile.marks.some(each => each & IS_HOT) ? [marked(IS_HOT)] : [];
	const classes = facts.hasClasses ? [marked(IS_COLD), ...hot] : [];
	const {amounts, contexts, totals} = gatherAmounts(profile, [context => column[context], ...classes]);

	/** @param {Values} values */
	const key = values => values[WIDTH];
	/** @param {Values} values */
	const amount = values => [formatAmount(measure, values[WIDTH])];
	/** @type {(whole: Values) => (values: Values) => Content} */
	const shareOf = whole => values => shareWithMeter(values[WIDTH], whole[WIDTH]);
	/** @type {SumColumn[]} */
	const functionColumns = [
		{name: "own", heading: `Own ${measure.name}`, isOwn: true, key, cell: amount},
		{name: "own-share", heading: "Own share", isOwn: true, key, cell: shareOf(totals)},
		{name: "total", heading: "With callees", key, cell: amount},
		{name: "share", heading: "Share", key, cell: shareOf(totals)},
	];
	if (totals[COLD] && totals[COLD] < totals[WIDTH])
		functionColumns.push({name: "cold", heading: "Own cold", isOwn: true, key: values => values[COLD],
			cell: values => values[COLD] ? [formatAmount(measure, values[COLD])] : []});
	/** @type {[string, string][]} */
	const legend = facts.hasClasses ? [["cold", "cold"], ["warm", "not cold"]] : [];
	if (totals[HOT])
		legend.push(["hot", "hot"]);

	return {
		amounts, contexts, legend, functionColumns,
		note: `Width is ${measure.name}.`,
		partColumns: (whole, hasOwn) => [
			...hasOwn ? [{name: "own", heading: "Own", isOwn: true, key, cell: amount}] : [],
			{name: "total", heading: hasOwn ? "With callees" : measure.name, key, cell: amount},
			{name: "share", heading: "Share", key, cell: shareOf(whole)},
		],
		colour(values) {
			if (!facts.hasClasses)
				return blend("hot", Math.sqrt(values[WIDTH] / totals[WIDTH]) * 0.7, "warm");
			if (!values[COLD] && !values[HOT])
				return "var(--warm)";
			// Each class takes its share of the frame.
			const coldEnd = 100 * values[COLD] / values[WIDTH];
			const hotStart = 100 - 100 * (values[HOT] || 0) / values[WIDTH];
			return `linear-gradient(90deg, var(--cold) ${coldEnd}%, var(--warm) 0 ${hotStart}%, var(--hot) 0)`;
		},
		describe(values) {
			const figure = formatAmount(measure, values[WIDTH]);
			const noun = figure === "1" ? measure.name.slice(0, -1) : measure.name;
			const share = formatShare(values[WIDTH], totals[WIDTH]);
			const lines = [`${figure}${measure.isBytes ? "" : ` ${noun}`}, ${share} of all`];
			if (values[COLD])
				lines.push(`${formatShare(values[COLD], values[WIDTH])} cold`);
			if (values[HOT])
				lines.push(`${formatShare(values[HOT], values[WIDTH])} hot`);
			return lines;
		},
	};
}
