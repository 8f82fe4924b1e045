// Ties the parts together. Each action changes the address, and the page is then drawn from that.

/**
 * @param {Facts} facts
 * @param {Profile} profile
 */
function runPage(facts, profile) {
	const sceneOf = sceneMaker(facts, profile);
	/** @param {Partial<View>} change */
	function go(change, isStep = true) {
		changeView(change, isStep);
		draw();
	}
	/** @param {number} func */
	function select(func) {
		go({function: profile.functions[func].name});
		byId("selection-bar").scrollIntoView({block: "nearest"});
	}
	/** @param {number} func */
	function selectInGraph(func) {
		go({function: profile.functions[func].name, zoom: "", start: "", search: ""});
		byId("graph-section").scrollIntoView({block: "start"});
	}

	const showControls = controlsPart(facts, profile, go);
	const showChanges = facts.diff && changesPart(facts.diff, selectInGraph, go);
	const showContexts = !facts.diff && contextsPart(facts, profile, select, go);
	const showSelection = selectionPart(facts, profile, select, go);
	const functions = new FunctionsPart(profile, select, go);
	const graph = new GraphPart(profile, sceneOf(readView()), go);
	const showMeasure = remembering(/** @type {(measure: number, reading: Reading) => void} */ ((measure, reading) => {
		showCards(facts, measure);
		showInexactness(facts, profile, measure, reading);
	}));
	function draw() {
		const scene = sceneOf(readView());
		showControls(scene);
		showMeasure(scene.measure, scene.reading);
		const matches = describeMatches(facts, profile, scene, go);
		keepingFocus(byId("matches"), () => byId("matches").replaceChildren(...matches));
		functions.show(scene);
		showSelection(scene);
		if (showChanges)
			showChanges(scene.view.changesBy);
		if (showContexts)
			showContexts(scene);
		graph.show(scene); // last, since it has the browser lay the page out
	}

	byId("search").addEventListener("keydown", event => {
		const [first] = functions.table.shown.keys();
		if (event.key === "Enter" && readView().search && first !== undefined)
			select(first);
	});
	window.addEventListener("popstate", draw);
	window.matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
	draw();
}

async function openPage() {
	showTheme(readView());
	try {
		/** @type {Facts} */
		const facts = JSON.parse(byId("facts").textContent || "");
		showFixedFacts(facts);
		runPage(facts, readProfile(await unpack(byId("packed").textContent || "")));
	} catch (error) {
		byId("partial").hidden = false;
		byId("partial").textContent = "This page cannot be shown. It needs a browser of 2023 or later, and the " +
			`file as mpconv wrote it. ${error}`;
		throw error;
	} finally {
		document.body.removeAttribute("aria-busy");
	}
}

openPage();
