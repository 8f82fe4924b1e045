// Put at the end of a report. It uses the page as a reader would, and logs the seconds from each action to the next
// painted frame. The first are those since the page was asked for.
(async () => {
	const painted = () => new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
	const click = (selector, number = 0) => () => document.querySelectorAll(selector)[number].click();
	const type = text => () =>
		Object.assign(document.getElementById("search"), {value: text}).dispatchEvent(new Event("input"));
	const actions = {
		"select a function": click("#functions button.name"),
		"zoom on a wide frame": click(".frame", 1),
		"zoom on another": click(".frame", 2),
		"reset the zoom": click("#reset"),
		"invert": click("#inverted"),
		"switch the library frames": click("#library"),
		"undo the inversion": click("#inverted"),
		"switch the measure": click("#measures input", 1),
		"sort by name": click("#functions th button"),
		"search": type("match"),
	};
	const seconds = {};
	try {
		while (document.body.hasAttribute("aria-busy"))
			await painted();
		await painted();
		seconds.open = performance.now() / 1000;
		for (const [name, act] of Object.entries(actions)) {
			await new Promise(resolve => setTimeout(resolve, 300));
			const [start, address] = [performance.now(), location.hash];
			act();
			await painted();
			if (location.hash === address)
				throw new Error(`nothing happened on the attempt to ${name}`);
			seconds[name] = (performance.now() - start) / 1000;
		}
		console.log(`TIMES ${JSON.stringify(seconds)} END`);
	} catch (error) {
		console.log(`FAILED ${error} END`);
	}
})();
