// The graph's part of the page: it keeps the drawing current, and answers the pointer and the keyboard.

/**
 * Where a key leads. The frames above a zoom have only one way down.
 * @param {Scene} scene
 * @param {Frame} frame
 * @param {string} key
 * @returns {Frame | null | undefined} undefined for a key that means nothing here
 */
function frameAfterKey({tree, top}, frame, key) {
	const siblings = frame.parent && frame.depth > top.depth ? tree.childrenOf(frame.parent) : [frame];
	switch (key) {
	case "ArrowUp":
		return frame.parent;
	case "ArrowDown":
		return frame.depth < top.depth ? pathTo(top)[frame.depth + 1] : tree.childrenOf(frame)[0] || null;
	case "ArrowLeft":
		return siblings[siblings.indexOf(frame) - 1] || null;
	case "ArrowRight":
		return siblings[siblings.indexOf(frame) + 1] || null;
	case "Home":
		return siblings[0];
	case "End":
		return siblings[siblings.length - 1];
	default:
		return undefined;
	}
}

class GraphPart {
	/**
	 * @param {Profile} profile
	 * @param {Scene} scene
	 * @param {Go} go
	 */
	constructor(profile, scene, go) {
		this.profile = profile;
		this.go = go;
		this.area = byId("flame");
		this.window = byId("flame-window");
		this.area.style.setProperty("--row", `${ROW_PIXELS}px`);
		/** The one box that Tab stops at. */
		this.cursor = this.area;
		this.pixels = this.area.clientWidth;
		this.graph = this.draw(scene);

		this.area.addEventListener("click", event => this.open(event.target));
		this.area.addEventListener("keydown", event => this.press(event));
		this.area.addEventListener("pointermove", event => {
			if (event.pointerType === "mouse")
				this.explain(event.target, event.clientX, event.clientY);
		});
		this.area.addEventListener("focusin", () => this.explainCursor());
		for (const type of ["pointerleave", "focusout"])
			this.area.addEventListener(type, hideTooltip);
		window.addEventListener("scroll", () => this.explainCursor(), true);
		new ResizeObserver(() => {
			this.pixels = this.area.clientWidth;
			if (this.pixels !== this.graph.pixels)
				requestAnimationFrame(() => this.draw(this.graph.scene));
		}).observe(this.area);
	}

	/** @param {Scene} scene */
	show(scene) {
		const last = this.graph.scene;
		if (scene.top !== last.top || scene.search !== last.search || scene.selected !== last.selected ||
			scene.unmet !== last.unmet)
			this.draw(scene);
		if (scene.search && scene.view.search !== last.view.search && this.graph.bestMatch)
			this.graph.bestMatch.box.scrollIntoView({block: "nearest"});
	}

	/**
	 * @param {Scene} scene
	 * @returns {FlameGraph}
	 */
	draw(scene) {
		const hadFocus = this.area.contains(document.activeElement);
		const graph = this.graph = new FlameGraph(this.profile, scene, this.pixels);
		this.area.replaceChildren(graph.layer);
		this.area.classList.toggle("searching", Boolean(graph.bestMatch && scene.search));
		hideTooltip();
		this.moveTo(scene.top);
		if (hadFocus)
			this.cursor.focus({preventScroll: true});
		this.caption(scene);
		// What is sought comes into sight with its callers above it, and a zoomed frame with room below.
		const isSought = graph.bestMatch && (scene.search || scene.selected !== scene.top.func);
		const target = isSought && graph.bestMatch ? graph.bestMatch.box : this.cursor;
		this.window.scrollTop = target.offsetTop - this.window.clientHeight * (isSought ? 0.7 : 0.3);
		return graph;
	}

	/** @param {Scene} scene */
	caption({tree, top, reading, unmet}) {
		byId("legend").replaceChildren(...reading.legend.map(([colour, meaning]) => {
			const swatch = element("span", "");
			swatch.style.background = `var(--${colour})`;
			return element("li", "", swatch, meaning);
		}));
		// A finger cannot hover, so the frame that it has opened is explained here.
		const zoomed = top.parent && this.graph.explain(this.cursor) || [];
		const excuse = tree.root.width ? unmet : "There is nothing to draw in this view.";
		byId("zoomed").replaceChildren(...zoomed, ...excuse ? [element("div", "", excuse)] : []);
		const direction = tree.isInverted ? "Callers are below their callees." : "Callers are above their callees.";
		byId("flame-note").textContent = `${direction} ${reading.note}`;
	}

	/** @param {Frame} frame */
	moveTo(frame) {
		this.cursor.tabIndex = -1;
		this.cursor = this.graph.boxOf(frame);
		this.cursor.tabIndex = 0;
		this.area.style.height = `${this.graph.rows * ROW_PIXELS}px`;
	}

	/**
	 * A box of narrow frames opens their parent, whose callees are then listed.
	 * @param {EventTarget | null} box
	 */
	open(box) {
		const crowd = this.graph.crowds.get(box);
		const frame = crowd ? crowd[0].parent : this.graph.frames.get(box);
		if (!frame)
			return;
		const name = frame.parent ? this.graph.nameOf(frame) : "";
		this.go({zoom: zoomTo(this.profile.functions, frame), function: name});
	}

	/** @param {KeyboardEvent} event */
	press(event) {
		const frame = this.graph.frames.get(event.target);
		if (!frame || event.altKey || event.ctrlKey || event.metaKey)
			return;
		const next = frameAfterKey(this.graph.scene, frame, event.key);
		const opens = event.key === "Enter" || event.key === " ";
		if (opens || next !== undefined)
			event.preventDefault();
		if (opens) {
			this.open(event.target);
		} else if (next) {
			this.moveTo(next);
			this.cursor.focus();
		}
	}

	/**
	 * @param {EventTarget | null} box
	 * @param {number} x
	 * @param {number} y
	 */
	explain(box, x, y) {
		const content = this.graph.explain(box);
		if (content)
			showTooltip(content, x, y);
		else
			hideTooltip();
	}

	explainCursor() {
		const {left, bottom} = this.cursor.getBoundingClientRect();
		const isInSight = bottom > 0 && bottom <= window.innerHeight + ROW_PIXELS;
		this.explain(isInSight && this.cursor.matches(":focus-visible") ? this.cursor : null, left, bottom - 10);
	}
}
