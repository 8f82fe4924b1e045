// Draws the flame graph. Frames that are too narrow or too deep to see become one box, in the drawing alone.

const ROW_PIXELS = window.matchMedia("(pointer: coarse)").matches ? 30 : 22;
const LEAST_PIXELS = 3;
const LEAST_PIXELS_FOR_A_NAME = 22;
const PIXELS_OF_A_LETTER = 6.8;
const MOST_LEVELS = 300;

/**
 * Drops outer scopes until the name fits, since its end says more than its start. Those in brackets are not its own.
 * @param {string} name
 * @param {number} pixels
 */
function fitName(name, pixels) {
	const outerScope = /^(?:[^:<>()[\]]|<[^<>]*>|\([^()]*\)|\[[^[\]]*\])+::/;
	while (name.length * PIXELS_OF_A_LETTER > pixels && outerScope.test(name))
		name = name.replace(outerScope, "");
	return pixels >= LEAST_PIXELS_FOR_A_NAME ? name : "";
}

/** One drawing, of one scene at one width. */
class FlameGraph {
	/**
	 * @param {Profile} profile
	 * @param {Scene} scene
	 * @param {number} pixels
	 */
	constructor(profile, scene, pixels) {
		this.profile = profile;
		this.scene = scene;
		this.pixels = pixels;
		this.rows = 0;
		this.layer = element("div", "");
		/** @type {Map<Frame, HTMLElement>} */
		this.boxes = new Map();
		/** @type {Map<EventTarget | null, Frame>} */
		this.frames = new Map();
		/** @type {Map<EventTarget | null, Frame[]>} */
		this.crowds = new Map();
		/** @type {{box: HTMLElement, width: number} | null} the widest that has what is sought */
		this.bestMatch = null;

		pathTo(scene.top).forEach(frame => this.boxOf(frame));
		this.drawBelow(scene.top);
	}

	/** @param {Frame} frame */
	nameOf(frame) {
		const {start} = this.scene.tree;
		if (frame.func !== NONE)
			return this.profile.functions[frame.func].name;
		return start === NONE ? "all" : `all stacks with ${this.profile.functions[start].name}`;
	}

	/** @param {number} width */
	pixelsOf(width) {
		return this.scene.top.width ? this.pixels * Math.min(width / this.scene.top.width, 1) : this.pixels;
	}

	/** @param {Frame} parent */
	drawBelow(parent) {
		const children = this.scene.tree.childrenOf(parent);
		let drawn = 0;
		for (const child of children) {
			if (this.pixelsOf(child.width) < LEAST_PIXELS || child.depth > this.scene.top.depth + MOST_LEVELS)
				break;
			this.boxOf(child);
			this.drawBelow(child);
			drawn++;
		}
		if (drawn < children.length)
			this.drawCrowd(children.slice(drawn));
	}

	/**
	 * @param {HTMLElement} box
	 * @param {Frame} frame where it starts
	 * @param {number} width
	 * @param {string} background
	 */
	place(box, frame, width, background) {
		const {top} = this.scene;
		// Whole pixels, or the line between two neighbours may vanish.
		const offset = frame.depth > top.depth ? this.pixelsOf(frame.left - top.left) : 0;
		const left = Math.min(Math.round(offset), this.pixels - LEAST_PIXELS);
		const pixels = Math.max(Math.round(offset + this.pixelsOf(width)) - left, LEAST_PIXELS);
		box.style.cssText = `top: ${frame.depth * ROW_PIXELS}px; left: ${left}px; width: ${pixels}px; ${background}`;
		this.rows = Math.max(this.rows, frame.depth + 1);
		this.layer.append(box);
	}

	/**
	 * @param {HTMLElement} box
	 * @param {number} width of what is sought in it
	 */
	noteMatch(box, width) {
		if (!this.bestMatch || width > this.bestMatch.width)
			this.bestMatch = {box, width};
	}

	/**
	 * Finds or draws it. The keyboard asks for frames that were too narrow, too.
	 * @param {Frame} frame
	 */
	boxOf(frame) {
		const known = this.boxes.get(frame);
		if (known)
			return known;
		const {tree, top, reading, search, selected} = this.scene;
		const values = tree.valuesOf(frame);
		const name = this.nameOf(frame);
		const isMatch = Boolean(search && tree.isHit(frame, search.hits));
		const isSelected = selected !== NONE && frame.func === selected;
		const isLibrary = frame.func !== NONE && this.profile.functions[frame.func].owner !== OWN_CODE;
		const classes = ["frame", isMatch && "match", isSelected && "selected", isLibrary && "library",
			frame.depth < top.depth && "ancestor"];
		const box = element("div", classes.filter(Boolean).join(" "), fitName(name, this.pixelsOf(frame.width)));
		box.setAttribute("role", "treeitem");
		box.setAttribute("aria-level", String(frame.depth + 1));
		box.setAttribute("aria-label", [name, ...reading.describe(values), ...isMatch ? ["found"] : []].join("; "));
		if (isSelected)
			box.setAttribute("aria-selected", "true");
		const colour = frame.width ? reading.colour(values) : "var(--neutral)";
		// The shorthand would be parsed again for each of its parts.
		this.place(box, frame, frame.width, `background-${colour.includes("gradient") ? "image" : "color"}: ${colour}`);
		if (search ? isMatch : isSelected)
			this.noteMatch(box, Math.min(frame.width, top.width));
		this.boxes.set(frame, box);
		this.frames.set(box, frame);
		return box;
	}

	/**
	 * A gap would read as the parent's own share. The box is marked as far as it holds what is sought.
	 * @param {Frame[]} members
	 */
	drawCrowd(members) {
		const {tree, top, search, selectedFrames} = this.scene;
		const width = members.reduce((sum, member) => sum + member.width, 0);
		const hits = search ? search.hits : selectedFrames;
		const marked = hits ? tree.widthOfHits(members, hits) : 0;
		if (!marked && this.pixelsOf(width) < LEAST_PIXELS)
			return;
		const kind = members[0].depth > top.depth + MOST_LEVELS ? "deeper" : "narrow";
		const holds = marked ? `, with ${search ? "a match" : "the selected function"}` : "";
		const label = countOf(members.length, `${kind} frame`) + holds;
		const hasRoom = this.pixelsOf(width) > 3 * LEAST_PIXELS_FOR_A_NAME;
		const box = element("div", marked ? "crowd match" : "crowd", hasRoom ? label : "");
		box.setAttribute("aria-hidden", "true"); // the keyboard visits each member
		this.place(box, members[0], width, `--share: max(${100 * marked / width}%, ${marked ? LEAST_PIXELS : 0}px)`);
		if (marked)
			this.noteMatch(box, marked);
		this.crowds.set(box, members);
	}

	/**
	 * @param {EventTarget | null} box
	 * @returns {Content | null}
	 */
	explain(box) {
		const {tree, reading} = this.scene;
		const frame = this.frames.get(box);
		const crowd = this.crowds.get(box);
		/** @param {Values} values */
		const linesOf = values => reading.describe(values).map(line => element("div", "", line));
		if (crowd) {
			const contexts = tree.order.subarray(crowd[0].from, crowd[crowd.length - 1].to);
			const others = crowd.length > 1 ? ` and ${formatCount(crowd.length - 1)} more` : "";
			return [element("b", "name", this.nameOf(crowd[0]) + others), ...linesOf(sumOf(reading.amounts, contexts))];
		}
		if (!frame)
			return null;
		const func = this.profile.functions[frame.func];
		const place = func ? describePlace(func, this.profile.positions[tree.heaviestPlace(frame)]) : "";
		return [element("b", "name", this.nameOf(frame)), " ", element("span", "place", place),
			...linesOf(tree.valuesOf(frame))];
	}
}
