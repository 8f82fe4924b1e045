// The switches and the search box. They only ask for a view, and are set from the one that is shown.

/** @param {View} view */
function isDark({theme}) {
	return theme === "dark" || theme !== "light" && window.matchMedia("(prefers-color-scheme: dark)").matches;
}

/** @param {View} view */
function showTheme(view) {
	document.documentElement.dataset.theme = isDark(view) ? "dark" : "light";
	byId("theme").textContent = isDark(view) ? "Light theme" : "Dark theme";
}

/**
 * All that is typed at one go is one step of the history.
 * @param {(change: Partial<View>, isStep?: boolean) => void} go
 */
function listenToSearch(go) {
	const box = inputById("search");
	let typedAddress = "";
	box.addEventListener("input", () => {
		go({search: box.value}, location.hash !== typedAddress || !typedAddress || !box.value);
		typedAddress = box.value && location.hash;
	});
	document.addEventListener("keydown", event => {
		if (event.key === "Escape") {
			event.preventDefault(); // else the box would empty itself too, in a step of its own
			go({search: "", zoom: "", start: "", function: ""});
		} else if (event.key === "/" && event.target !== box && !event.ctrlKey && !event.metaKey) {
			event.preventDefault();
			box.focus();
			box.select();
		}
	});
}

/**
 * @param {Facts} facts
 * @param {Profile} profile
 * @param {(change: Partial<View>, isStep?: boolean) => void} go
 * @returns {(scene: Scene) => void}
 */
function controlsPart(facts, profile, go) {
	const radios = facts.measures.map(({name}) => {
		const radio = Object.assign(document.createElement("input"), {type: "radio", name: "measure"});
		radio.autocomplete = "off";
		radio.addEventListener("change", () => go({measure: name === facts.firstMeasure ? "" : name}));
		byId("measures").append(element("label", "", radio, element("span", "", name)));
		return radio;
	});
	const [library, inverted, search] = ["library", "inverted", "search"].map(inputById);
	byId("measures").hidden = radios.length < 2;
	byId("library-choice").hidden = Boolean(facts.diff) || profile.functions.every(func => func.owner === OWN_CODE);
	library.addEventListener("change", () => go({library: library.checked ? "shown" : "hidden"}));
	inverted.addEventListener("change", () => go({inverted: inverted.checked ? "yes" : "", zoom: ""}));
	byId("reset").addEventListener("click", () => go({zoom: "", start: ""}));
	byId("theme").addEventListener("click", () => go({theme: isDark(readView()) ? "light" : "dark"}));
	listenToSearch(go);

	return ({view, measure, showsLibraries, tree}) => {
		radios[measure].checked = true;
		library.checked = showsLibraries;
		inverted.checked = tree.isInverted;
		if (search.value !== view.search)
			search.value = view.search;
		// A button that is truly disabled would drop the focus.
		byId("reset").setAttribute("aria-disabled", String(!view.zoom && !view.start));
		showTheme(view);
	};
}
