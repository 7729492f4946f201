import { signIn } from './shell/sign-in.ts';

/** This small script comes first, so that the sign-in and the socket's handshake travel while the app is loading. */
export const signedIn = signIn();
