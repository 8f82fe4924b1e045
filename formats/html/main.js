// Ties the parts of the page together.

/**
 * @param {Place} place
 * @param {(name: string) => void} search
 */
function nameAndPlace(place, search) {
	const name = element("button", "name", place.name);
	name.title = "Find in the flame graph";
	name.addEventListener("click", () => search(place.name));
	return [name, element("span", "place", place.position)];
}

/**
 * @param {Diff} diff
 * @param {(name: string) => void} search
 */
function showChanges(diff, search) {
	byId("changes-section").hidden = false;
	byId("verdict").textContent = diff.verdict;
	if (!diff.changes.length)
		return;
	/** @param {Change} change */
	function withStack(change) {
		if (!change.stack.length)
			return [change.name];
		const frames = change.stack.map(place => element("li", "", ...nameAndPlace(place, search)));
		const summary = element("summary", "", ...nameAndPlace(change, search));
		return [element("details", "", summary, element("ol", "", ...frames))];
	}
	/** @type {Column<Change>[]} */
	const columns = [
		{heading: "Change", className: "left", key: row => row.kind,
			cell: row => [element("span", `badge ${row.kind}`, row.kind)]},
		{heading: "Look at", className: "wide", key: row => row.name.toLowerCase(), cell: withStack},
		{heading: "Difference", key: row => row.size, cell: row => [element("span", row.kind, row.difference)]},
		{heading: "Ratio", key: row => row.after / row.before, cell: row => [row.ratio]},
		{heading: "Before", key: row => row.before, cell: row => [row.beforeText]},
		{heading: "After", key: row => row.after, cell: row => [row.afterText]},
		{heading: "Contexts", key: row => row.contexts, cell: row => [formatCount(row.contexts)]},
	];
	new SortableTable(byId("changes"), columns, 2, Infinity).show(diff.changes);
}

/**
 * @param {Report} report
 * @param {Reading} reading
 */
function showFixedParts(report, reading) {
	byId("kind").textContent = report.diff ? `Comparison of ${report.noun}s` : report.noun;
	byId("title").textContent = report.title;
	for (const card of report.cards) {
		const details = [element("dd", "figure", card.figure), element("dd", "", card.note)];
		byId("cards").append(element("div", "", element("dt", "", card.label), ...details));
	}
	for (const [colour, meaning] of reading.legend) {
		const swatch = element("span", "");
		swatch.style.background = `var(--${colour})`;
		byId("legend").append(element("li", "", swatch, meaning));
	}
	let note = `${reading.note} Click a frame to zoom.`;
	if (report.nodes.some(node => node[1] < 0)) {
		const count = report.foldedFrames ? `${formatCount(report.foldedFrames)} frames` : "frames";
		note += ` To keep this page small, ${count} too small or too deep to see were folded.` +
			" The totals include them, but search and the table see them only as “(folded)”.";
	}
	byId("flame-note").textContent = note;
}

/** @param {boolean} isDark */
function setTheme(isDark) {
	document.documentElement.dataset.theme = isDark ? "dark" : "light";
	byId("theme").textContent = isDark ? "Light theme" : "Dark theme";
	byId("theme").onclick = () => setTheme(!isDark);
}

class Page {
	/** @param {Report} report */
	constructor(report) {
		this.report = report;
		this.searchBox = /** @type {HTMLInputElement} */ (byId("search"));
		this.libraryBox = /** @type {HTMLInputElement} */ (byId("library"));
		// Memory is asked for by the library's caller, while time is spent in the library itself.
		// A diff has netted a library's work at its caller, and keeps only the frames that have none.
		this.libraryBox.checked = report.isSampled || Boolean(report.diff);
		byId("library-choice").hidden = Boolean(report.diff);
		this.functions = readFunctions(report);
		this.root = buildTree(report, this.functions, this.libraryBox.checked);
		this.top = this.root;

		const totals = this.root.total;
		const reading = report.diff ? diffReading(report, report.diff, totals) : profileReading(report, totals);
		const search = this.search.bind(this);
		/** @type {Column<FunctionSums>} */
		const names = {heading: "Function", className: "wide", key: row => row.func.name.toLowerCase(),
			cell: row => nameAndPlace({name: row.func.name, position: row.func.file}, search)};
		this.table = new SortableTable(byId("functions"), [names, ...reading.columns], 1, MOST_ROWS);
		this.flame = new FlameGraph(reading, frame => this.zoom(frame));
		showFixedParts(report, reading);
		if (report.diff)
			showChanges(report.diff, search);
	}

	listen() {
		this.searchBox.addEventListener("input", () => this.draw());
		this.libraryBox.addEventListener("change", () => {
			this.root = buildTree(this.report, this.functions, this.libraryBox.checked);
			this.zoom(sameFrameIn(this.top, this.root));
		});
		byId("reset").addEventListener("click", () => this.zoom(this.root));
		window.addEventListener("resize", () => this.draw());
		document.addEventListener("keydown", event => {
			if (event.key === "Escape") {
				this.searchBox.value = "";
				this.zoom(this.root);
			} else if (event.key === "/" && event.target !== this.searchBox) {
				event.preventDefault();
				this.searchBox.focus();
			}
		});
	}

	/** @param {Frame} frame */
	zoom(frame) {
		this.top = frame;
		this.draw();
	}

	/** @param {string} text */
	search(text) {
		this.searchBox.value = text;
		this.draw();
		this.searchBox.scrollIntoView({block: "nearest"});
	}

	/** @returns {Set<Func> | null} null while nothing is sought */
	matches() {
		const text = this.searchBox.value.trim().toLowerCase();
		if (!text)
			return null;
		return new Set([FOLDED, ...this.functions].filter(func => func.name.toLowerCase().includes(text)));
	}

	draw() {
		const matches = this.matches();
		const rows = sumByFunction(this.top).filter(row => !matches || matches.has(row.func));
		const isZoomed = this.top !== this.root;
		this.flame.draw(this.top, matches);
		this.table.show(rows);
		byId("reset").toggleAttribute("disabled", !isZoomed);
		byId("functions-heading").textContent = isZoomed ? `Functions under ${this.top.func.name}` : "Functions";
		byId("functions-note").textContent = rows.length > MOST_ROWS
			? `The first ${MOST_ROWS} of ${formatCount(rows.length)}; search finds the others.` : "";
		const share = matches && formatShare(sumThrough(this.top, matches)[WIDTH], this.top.total[WIDTH]);
		byId("matches").textContent = share ? `${formatCount(rows.length)} found, ${share} of the width` : "";
	}
}

setTheme(window.matchMedia("(prefers-color-scheme: dark)").matches);
const page = new Page(JSON.parse(byId("data").textContent || ""));
page.listen();
page.draw();
